// Every page works without this. It adds keys, and tells of new activity.

addEventListener("keydown", (event) => {
  const menu = document.querySelector(".places[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("input, select")) return;
  if (event.key === "/") {
    event.preventDefault();
    document.querySelector("#search input").select();
  }
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    const items = [...document.querySelectorAll(".item")];
    const at = items.indexOf(document.activeElement);
    const next = at < 0 ? items.find((item) => item.getBoundingClientRect().top > 0) : items[at + step];
    next?.focus();
  }
});

addEventListener("click", (event) => {
  if (!event.target.closest(".places")) document.querySelector(".places[open]")?.removeAttribute("open");
});

const news = document.getElementById("news");
news?.addEventListener("click", () => location.reload());
addEventListener("focus", async () => {
  // The server may have been stopped.
  const answer = news && (await fetch(news.dataset.ask).catch(() => null));
  if (answer?.ok) news.hidden = (await answer.text()) === news.dataset.newest;
});
