// Every page works without this. It adds keys and a Copy button, goes to marked words, and tells of new activity.

const all = (selector) => [...document.querySelectorAll(selector)];
const menu = document.querySelector(".places");

// move gives the focus to the next of some things, or the previous. A fold that hides it is opened.
// After the page's last, it goes to the link that leads to more.
function move(selector, step) {
  const things = all(selector);
  const here = document.activeElement === document.body ? document.querySelector(":target") : document.activeElement;
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isAhead = here
    ? (thing) => here.compareDocumentPosition(thing) & side
    : (thing) => step * (thing.closest("details:not([open])") ?? thing).getBoundingClientRect().top > 0;
  const next = step > 0 ? things.find(isAhead) : things.findLast(isAhead);
  const fold = next?.closest("details");
  if (fold) fold.open = true;
  (next ?? (step > 0 ? all("[rel=next]").at(-1) : all("[rel=prev]")[0]))?.focus();
}

const requests = ".talk .said.prompt .item";
const failures = ".call.failure .permalink";
const keys = {
  "/": () => document.querySelector("#search input").select(),
  "?": () => document.getElementById("keys").togglePopover(),
  j: () => move(".item", 1),
  k: () => move(".item", -1),
  r: () => move(requests, 1),
  R: () => move(requests, -1),
  f: () => move(failures, 1),
  F: () => move(failures, -1),
};

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && menu?.open) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("input, select") || !keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
});

for (const type of ["click", "focusin"]) {
  addEventListener(type, (event) => {
    if (menu && !menu.contains(event.target)) menu.open = false;
  });
}

for (const button of all("[data-copy]")) {
  const text = document.getElementById(button.dataset.copy);
  button.hidden = false;
  button.addEventListener("click", () => navigator.clipboard.writeText(text.textContent).then(
    () => { button.textContent = "Copied"; },
    // A browser may refuse, and then the text is at least ready to be copied.
    () => { getSelection().selectAllChildren(text); button.textContent = "Selected"; }));
}

// The server is not sent the part of an address after "#", so it cannot choose the page of a line.
function goToLine() {
  const code = document.querySelector(".code");
  const line = Number(/^#L(\d+)/.exec(location.hash)?.[1]);
  if (!code || !(line >= 1 && line <= code.dataset.total)) return;
  const shown = document.getElementById(`L${line}`);
  if (shown) return shown.scrollIntoView();
  const address = new URL(location);
  address.searchParams.set("page", Math.ceil(line / code.dataset.lines));
  location.replace(address);
}
addEventListener("hashchange", goToLine);

addEventListener("load", () => {
  // locked.js kept the place in a page at which the browser was turned away.
  const wanted = localStorage.getItem("place");
  localStorage.removeItem("place");
  if (wanted?.startsWith(`${location.pathname}#`) && !location.hash) location.replace(wanted.slice(location.pathname.length));
  goToLine();
  // A reload or a step back keeps the reader's own place.
  if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  requestAnimationFrame(() => document.querySelector("main :is(.typed, .prose, pre) mark")?.scrollIntoView({ block: "center" }));
});

const news = document.getElementById("news");
news?.addEventListener("click", () => location.reload());
addEventListener("focus", async () => {
  // The server may have been stopped.
  const answer = news && (await fetch(news.dataset.ask).catch(() => null));
  if (answer?.ok) news.hidden = (await answer.text()) === news.dataset.newest;
});
