// Runs first on every mirrored page, and gives back some of what the sandbox takes. It has no more rights than the page.
(() => {
  "use strict";
  const isSandboxed = origin === "null";

  // A script that asks for storage would end with an error. It gets one that lasts as long as the page.
  if (isSandboxed) {
    const storage = {
      getItem(key) { return Object.hasOwn(this, key) ? this[key] : null; },
      setItem(key, value) { this[key] = String(value); },
      removeItem(key) { delete this[key]; },
      clear() { for (const key of Object.keys(this)) delete this[key]; },
      key(number) { return Object.keys(this)[number] ?? null; },
      get length() { return Object.keys(this).length; },
    };
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, { value: Object.create(storage) });
    }
    Object.defineProperty(document, "cookie", { get: () => "", set() {} });
  }

  const isHere = (url) => url.startsWith(`${location.protocol}//${location.host}/`);
  const isPdf = (url) => /\.pdf$/i.test(new URL(url).pathname);

  // The window, at or below this one, that holds the frame of that name.
  function holderOf(name, view) {
    try {
      if (view[name]?.parent === view) return view;
    } catch {} // a foreign window refuses every name but those of its frames
    for (let number = 0; number < view.length; number++) {
      const holder = holderOf(name, view[number]);
      if (holder) return holder;
    }
  }

  // A sandboxed frame may not steer any but itself, so a menu asks the page that holds the other frame.
  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href], area[href]");
    if (!link || parent === window || event.defaultPrevented || !/^https?:/.test(link.href)) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey || link.hasAttribute("download")) return;
    const url = link.href;
    const target = link.target || document.querySelector("base[target]")?.target || "_self";
    const holder = target === "_parent" || target === "_self" ? parent : holderOf(target, top);
    if (!holder || (target === "_self" && isHere(url) && !isPdf(url))) return;
    event.preventDefault();
    if (isHere(url)) holder.postMessage({ inlink: { target, url } }, "*");
    else open(url, "_blank", "noopener"); // in a frame, another site would share the sandbox
  });

  addEventListener("message", ({ data, source }) => {
    const { target, url } = data?.inlink ?? {};
    if (typeof url !== "string" || !isHere(url) || source?.top !== top) return;
    const named = [...document.querySelectorAll("frame, iframe")].find((frame) => frame.name === target);
    const view = { _parent: window, _self: source }[target] ?? named?.contentWindow;
    if (isSandboxed && isPdf(url)) open(url, "_blank", "noopener");
    else if (view) view.location = url;
  });
})();
