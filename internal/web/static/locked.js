// The server is not sent the part of an address after "#", so the browser keeps that until it is let in.
localStorage.setItem("place", location.pathname + location.hash);
