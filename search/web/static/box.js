// A search box for any page: <script src="https://example.org/search/static/box.js" defer></script>
// It appears where the tag stands, or in the element that data-into selects. Keep this file in ASCII.
(() => {
  "use strict";
  const script = document.currentScript;
  const server = new URL("..", script.src);
  const { into, label = "Search", limit = 6 } = script.dataset;
  const PAUSE_MS = 60;

  // A sheet made by a script passes a Content-Security-Policy that a <style> would not.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { display: inline-block; width: 20rem; max-width: 100%; }
    * { box-sizing: border-box; }
    form { position: relative; margin: 0; }
    input { width: 100%; padding: .45em .7em; border: 1px solid GrayText; border-radius: .45em; font: inherit; }
    .panel {
      position: absolute; z-index: 1000; top: calc(100% + 4px); left: 0; width: min(34em, 100vw - 16px);
      overflow: hidden; border: 1px solid #8886; border-radius: .45em; background: Canvas; color: CanvasText;
      box-shadow: 0 6px 24px #0003; font: 15px/1.4 system-ui, sans-serif; text-align: start; overflow-wrap: anywhere;
    }
    #hits { max-height: 70vh; overflow-y: auto; }
    a, p:not(:empty) { display: block; padding: .55em .8em; color: inherit; text-decoration: none; }
    p { margin: 0; }
    a:hover, [aria-selected=true] { background: #4a8cff26; }
    [aria-selected=true] { box-shadow: inset 3px 0 #3a78e0; }
    b, small { display: block; }
    b { font-weight: 600; }
    small { font-size: .875em; opacity: .85; }
    mark { background: #ffd60055; color: inherit; }`);

  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  const input = element("input", {
    type: "search", name: "q", role: "combobox", placeholder: label, "aria-label": label, "aria-controls": "hits",
    "aria-expanded": false, "aria-autocomplete": "list", autocomplete: "off", spellcheck: false, dir: "auto", maxlength: 2000,
  });
  const status = element("p", { role: "status" });
  const list = element("div", { id: "hits", role: "listbox", "aria-label": "Results" });
  const panel = element("div", { class: "panel", part: "panel", hidden: "" }, status, list);
  const form = element("form", { role: "search", action: server }, input, panel);
  const host = element("div", { class: "inlink-box" });
  input.part = "input";
  host.attachShadow({ mode: "open" }).append(form);
  host.shadowRoot.adoptedStyleSheets = [sheet];

  let chosen = -1;
  let timer, underWay;
  let settled = Promise.resolve(); // once the list is for what is typed, and the keys so far are dealt with
  let settle = () => {};

  function marked({ snippet, highlights }) {
    const characters = [...snippet]; // highlights count these, not UTF-16 units
    const bounds = [0, ...highlights.flat(), characters.length];
    return bounds.slice(1).map((stop, number) => {
      const text = characters.slice(bounds[number], stop).join("");
      return number % 2 ? element("mark", {}, text) : text;
    });
  }

  function options({ hits, total, all }) {
    const option = (address, number, ...content) =>
      element("a", { role: "option", id: `hit-${number}`, href: new URL(address, server), tabindex: -1 }, ...content);
    const shown = hits.map((hit, number) => {
      const section = hit.section && !hit.title.includes(hit.section) ? [" \u203a ", element("bdi", {}, hit.section)] : [];
      const title = element("b", { dir: "auto" }, hit.title, ...section);
      return option(hit.open, number, title, element("small", { dir: "auto" }, ...marked(hit)));
    });
    return total > hits.length ? [...shown, option(all, hits.length, `All ${total.toLocaleString("en")} results`)] : shown;
  }

  function message({ error, corrected, total, query }) {
    if (error || corrected) return error ?? `Showing results for ${corrected}`;
    return total || query.trim().length < 2 ? "" : `No page matches ${query}`;
  }

  async function search() {
    const { signal } = (underWay = new AbortController());
    const address = new URL(`api/instant?${new URLSearchParams({ q: input.value, limit })}`, server);
    const found = await fetch(address, { signal }).then((answer) => answer.json())
      .catch(() => ({ error: "Search does not answer. Press Enter to open its page." }));
    if (signal.aborted) return;
    list.replaceChildren(...(found.error ? [] : options(found)));
    status.textContent = message(found);
    choose(-1);
    setOpen(host.shadowRoot.activeElement === input);
    settle();
  }

  function setOpen(wanted) {
    list.hidden = !list.children.length;
    panel.hidden = !wanted || (list.hidden && !status.textContent);
    input.setAttribute("aria-expanded", !panel.hidden && !list.hidden);
    if (panel.hidden) return choose(-1);
    panel.style.left = 0; // then as far left as it takes to stay on the screen
    panel.style.left = `${Math.min(0, document.documentElement.clientWidth - 8 - panel.getBoundingClientRect().right)}px`;
  }

  function choose(number) {
    chosen = number;
    [...list.children].forEach((option, each) => option.setAttribute("aria-selected", each === number));
    input.setAttribute("aria-activedescendant", list.children[number]?.id ?? "");
    list.children[number]?.scrollIntoView({ block: "nearest" });
  }

  function step(down) {
    const places = list.children.length + 1; // the box is one of them
    setOpen(true);
    choose(((chosen + 1 + down + places) % places) - 1);
  }

  const KEYS = {
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    Enter: () => (chosen >= 0 ? list.children[chosen].click() : location.assign(`${server}?${new URLSearchParams({ q: input.value })}`)),
  };

  input.addEventListener("input", () => {
    clearTimeout(timer);
    underWay?.abort();
    settled = new Promise((resolve) => (settle = resolve));
    timer = setTimeout(search, PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    event.stopPropagation(); // the page's shortcuts cannot see that this is a text field
    if (event.isComposing || !(event.key in KEYS || (event.key === "Escape" && !panel.hidden))) return;
    event.preventDefault();
    if (event.key === "Escape") setOpen(false);
    else settled = settled.then(KEYS[event.key]);
  });
  input.addEventListener("focus", () => setOpen(true));
  input.addEventListener("blur", () => setOpen(false));
  panel.addEventListener("mousedown", (event) => event.preventDefault()); // the focus stays, and so does the list
  list.addEventListener("click", () => input.blur()); // a hit may lie on this very page

  function place() {
    const target = into && document.querySelector(into);
    if (target) target.append(host);
    else if (document.body.contains(script)) script.after(host);
    else document.body.prepend(host);
  }
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", place);
  else place();
})();
