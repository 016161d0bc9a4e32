// Leads an address at 127.0.0.1 on to the name that the pages are served under. guard.go says why.
const { origin: given, path } = document.currentScript.dataset;
if (given) {
  localStorage.setItem("origin", given);
}
const known = localStorage.getItem("origin");
if (known) {
  // A browser that was turned away goes on to the page that it wanted.
  const wanted = path === "/" && given && localStorage.getItem("wanted");
  localStorage.removeItem("wanted");
  location.replace(known + (wanted || path + location.hash));
} else {
  localStorage.setItem("wanted", path + location.hash);
}
