// Results as you type, the history and the keyboard. The server draws every result; this only swaps them in.

const form = document.querySelector("header form");
const box = form.elements.q;
const announcement = document.querySelector("body > [role=status]");
const all = (selector) => [...document.querySelectorAll(selector)];
const PAUSE_MS = 60;

const here = () => location.pathname + location.search;
let shown = here();
let isTyping = false; // the first change gets an entry in the history; further typing replaces it
let timer; // until what was typed is searched for
let underWay; // the request for what is to be shown
let heldKeys = []; // pressed in that time, and meant for the new results

// Says whether the page at this address is now shown.
async function show(address) {
  underWay?.abort();
  const { signal } = (underWay = new AbortController());
  const html = await fetch(address, { signal }).then((answer) => answer.text()).catch(() => "");
  if (signal.aborted) return false;
  underWay = null;
  const page = new DOMParser().parseFromString(html, "text/html");
  const arrived = Boolean(page.querySelector("#inlink-search")); // and not a proxy's error
  if (arrived) {
    const focused = document.activeElement.id;
    for (const part of ["main", ".tabs"]) document.querySelector(part)?.replaceWith(page.querySelector(part));
    if (focused) document.getElementById(focused)?.focus();
    form.action = page.querySelector("#inlink-search").getAttribute("action");
    document.title = page.title;
  } else {
    heldKeys = [];
  }
  const summary = document.querySelector("[data-summary]")?.textContent ?? "";
  announcement.textContent = arrived ? summary : "The server does not answer.";
  announcement.className = arrived ? "unseen" : "trouble";
  return arrived;
}

const queryOf = (address) => new URL(address, location).searchParams.get("q") ?? "";

function isShown(address) {
  const [wanted, current] = [address, shown].map((each) => new URL(each, location));
  for (const url of [wanted, current]) {
    if (!url.searchParams.get("q")) url.searchParams.delete("q");
    url.searchParams.sort(); // which also escapes both alike
  }
  return wanted.href === current.href;
}

async function go(address, then) {
  timer = clearTimeout(timer);
  if (!(await show(address))) return;
  history[isTyping || isShown(address) ? "replaceState" : "pushState"](null, "", address);
  shown = here();
  scrollTo(0, 0);
  then();
  pressHeldKeys();
}

function search(then = () => (isTyping = true)) {
  const parameters = new URLSearchParams(new FormData(form));
  // The last of two values counts, and a switch that is on says nothing new.
  for (const [name, value] of [...parameters]) parameters.set(name, value);
  for (const { name } of all("[role=switch]:checked")) parameters.delete(name);
  if (box.value === queryOf(shown) && new URL(shown, location).searchParams.has("correct")) parameters.set("correct", 0);
  go(`${form.action}?${parameters}`, then);
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  heldKeys = [];
  timer = setTimeout(search, PAUSE_MS);
});
if (box.value !== box.defaultValue) timer = setTimeout(search); // typed before this script arrived

document.addEventListener("change", ({ target }) => target.form === form && target !== box && search());

form.addEventListener("submit", (event) => {
  event.preventDefault();
  box.focus();
  if (!hold("Enter")) press("Enter");
});

// Completions, filters and page turns keep the page, and leave the focus just above the new hits.
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-swap], [data-hit]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  isTyping = false;
  if (link.matches("[data-hit]")) return history.replaceState({ hit: all("[data-hit]").indexOf(link) }, "");
  event.preventDefault();
  box.value = queryOf(link.href);
  go(link.href, focusResults);
});

// On the hit that was opened from here, if any.
function focusResults() {
  const summary = document.querySelector("[data-summary]");
  summary?.setAttribute("tabindex", -1);
  (all("[data-hit]")[history.state?.hit] ?? summary ?? box).focus({ preventScroll: true });
}

addEventListener("popstate", async () => {
  isTyping = false;
  timer = clearTimeout(timer);
  if (here() === shown && !underWay) return; // only the #fragment has changed
  box.value = queryOf(here());
  if (!(await show(here()))) return;
  shown = here();
  if (document.activeElement !== box) focusResults();
  pressHeldKeys();
});

addEventListener("pageshow", () => history.state?.hit >= 0 && focusResults());

function finishTyping() {
  isTyping = false;
  document.querySelector("[data-hit]")?.focus(); // a second Enter opens it; a phone puts its keyboard away
}

// Keeps a key for later if the results are about to change.
function hold(key) {
  if (!timer && !underWay) return false;
  heldKeys.push(key);
  if (timer) search();
  return true;
}

// Until one of them asks for new results.
function pressHeldKeys() {
  while (heldKeys.length && !timer && !underWay) press(heldKeys.shift());
}

// Does what a key means here, and says whether it meant anything.
function press(key) {
  const from = document.activeElement;
  const [completions, hits] = [all(".completions a"), all("[data-hit]")];
  if (key === "Enter" && from === box) {
    const isAnswered = new URL(form.action).pathname === location.pathname && box.value === queryOf(shown);
    if (isAnswered && !announcement.matches(".trouble")) finishTyping();
    else search(finishTyping);
    return true;
  }
  if (key === "Enter") {
    from.click();
    return true;
  }
  // The completions are one row between the box and the hits.
  const rows = [box, ...(completions.includes(from) ? [from] : completions.slice(0, 1)), ...hits];
  const down = { ArrowDown: 1, ArrowUp: -1 }[key];
  const right = { ArrowRight: 1, ArrowLeft: -1 }[key];
  let next;
  if (from !== box && (key === "/" || key === "Escape")) next = box;
  else if (down && rows.includes(from)) next = rows[rows.indexOf(from) + down];
  else if (down && hits.length && !from.matches("input, select")) next = nearest([box, ...hits], from, down);
  else if (right && completions.includes(from)) next = completions[completions.indexOf(from) + right];
  next?.focus();
  if (next && key === "/") box.select();
  return Boolean(next);
}

// The first row below or above something that is no row. From nowhere, the first hit in view.
function nearest(rows, from, down) {
  if (from === document.body) return down > 0 ? rows.slice(1).find((row) => row.getBoundingClientRect().top > 0) : null;
  const follows = (row) => from.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING;
  return down > 0 ? rows.find(follows) : rows.findLast((row) => !follows(row));
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { key } = event;
  const waits = key === "ArrowDown" || (heldKeys.length && (key === "Enter" || key.startsWith("Arrow")));
  if ((waits && hold(key)) || (key !== "Enter" && press(key))) event.preventDefault();
});

// On Compare, pointing at a page picks out its line and its place in the other list.
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const id = target.closest("[data-page]")?.dataset.page;
    for (const part of all("[data-page]")) part.classList.toggle("picked", part.dataset.page === id);
  });
}
