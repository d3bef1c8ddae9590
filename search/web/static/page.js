// Results as you type, and the keyboard. The server draws every result; this only swaps them in.

const form = document.querySelector("#search");
const box = form.elements.q;
const PAUSE_MS = 60;
let timer, underWay;
let startsAnew = true; // the first change gets an entry in the history; further typing replaces it

async function show(address, remember) {
  underWay?.abort();
  const { signal } = (underWay = new AbortController());
  const announcement = document.querySelector("#announcement");
  let html;
  try {
    html = await (await fetch(address, { signal })).text();
  } catch {
    if (!signal.aborted) {
      announcement.textContent = "The server does not answer.";
      announcement.className = "trouble";
    }
    return;
  }
  const page = new DOMParser().parseFromString(html, "text/html");
  const focused = document.activeElement.id;
  for (const part of ["#main", "#tabs"]) document.querySelector(part).replaceWith(page.querySelector(part));
  if (focused) document.getElementById(focused)?.focus();
  if (remember) {
    history[startsAnew ? "pushState" : "replaceState"](null, "", address);
    startsAnew = false;
    scrollTo(0, 0);
  } else {
    box.value = page.querySelector("#q").value;
  }
  shown = here();
  document.title = page.title;
  announcement.textContent = document.querySelector("#summary")?.textContent ?? "";
  announcement.className = "unseen";
}

const here = () => location.pathname + location.search;
let shown = here();

function search() {
  clearTimeout(timer);
  const parameters = new URLSearchParams({ q: box.value });
  if (document.querySelector("#pagerank:not(:checked)")) parameters.set("pagerank", 0);
  return show(`${form.action}?${parameters}`, true);
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(search, PAUSE_MS);
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await search();
  startsAnew = true;
  document.querySelector("[data-hit]")?.focus(); // a second Enter opens it; a phone puts its keyboard away
});

document.addEventListener("change", ({ target }) => target.id === "pagerank" && search());

addEventListener("popstate", () => {
  startsAnew = true;
  if (here() !== shown) show(here(), false); // otherwise only the #fragment has changed
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const from = document.activeElement;
  const completions = [...document.querySelectorAll(".completions a")];
  const hits = [...document.querySelectorAll("[data-hit]")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const sideways = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  // The completions are one row between the box and the hits.
  const rows = [box, ...(completions.includes(from) ? [from] : completions.slice(0, 1)), ...hits];
  let next;
  if (from !== box && (event.key === "/" || event.key === "Escape")) next = box;
  else if (step && rows.includes(from)) next = rows[rows.indexOf(from) + step];
  else if (sideways && completions.includes(from)) next = completions[completions.indexOf(from) + sideways];
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (event.key === "/") box.select();
});

// On Compare, pointing at a page picks out its line and its place in the other list.
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const id = target.closest("[data-page]")?.dataset.page;
    for (const part of document.querySelectorAll("[data-page]")) {
      part.classList.toggle("picked", part.dataset.page === id);
    }
  });
}
