// Leads an address at 127.0.0.1 on to the name that the pages are served under. guard.go says why.
const { origin: given, path } = document.currentScript.dataset;
if (given) {
  localStorage.setItem("origin", given);
}
const known = localStorage.getItem("origin");
if (known) {
  location.replace(known + path + location.hash);
}
