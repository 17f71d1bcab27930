/* A typeahead for every <input data-autocomplete="ROOT OF THE APP">, now or added later.
   It follows the W3C combobox pattern, with a list and manual selection. */
(() => {
  "use strict";
  const LOADED = Symbol.for("django-smart-autocomplete");
  if (window[LOADED]) return;
  window[LOADED] = true;

  const MAX_QUERY = 200;
  const PICKED_AT = "autocomplete-picked-at";
  const DEFAULTS = {
    minLength: 1,
    freshFor: 60,
    textList: "Suggestions",
    textNone: "No suggestions",
    textOne: "1 suggestion",
    textMany: "{count} suggestions",
  };
  const script = document.currentScript;
  const widgets = new Map();
  let pickedAt = 0;

  // Children are appended as nodes or as text, never parsed as HTML.
  function element(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const name in attributes) node.setAttribute(name, attributes[name]);
    node.append(...children);
    return node;
  }

  // Relative addresses start at the site's root. Other schemes could run a script.
  function webAddress(address) {
    try {
      const url = new URL(address, location.origin);
      return address && /^https?:$/.test(url.protocol) ? url.href : "";
    } catch {
      return "";
    }
  }

  // The time of the last pick outlives the page, where storage is allowed.
  function lastPick(time) {
    pickedAt = time || pickedAt;
    try {
      if (time) localStorage.setItem(PICKED_AT, time);
      return Number(localStorage.getItem(PICKED_AT)) || pickedAt;
    } catch {
      return pickedAt;
    }
  }

  // Ranges count code points, where JavaScript strings count UTF-16 units.
  function highlighted({ title, highlight }) {
    const points = [...title];
    const cut = (start, end) => points.slice(start, end).join("");
    const parts = [];
    let done = 0;
    for (const [start, end] of highlight) {
      parts.push(cut(done, start), element("mark", {}, cut(start, end)));
      done = end;
    }
    return [...parts, cut(done)];
  }

  function drawRow(suggestion) {
    const part = (name, ...text) =>
      element("span", { class: `autocomplete-${name}`, dir: "auto" }, ...text);
    const row = element("div", { class: "autocomplete-row", role: "option" });
    const title = part("title", ...highlighted(suggestion));
    const text = element("span", { class: "autocomplete-text" }, title);
    const src = webAddress(suggestion.image);
    if (src) {
      const image = element("img", { alt: "", referrerpolicy: "no-referrer", src });
      image.onerror = () => (image.style.visibility = "hidden");
      row.append(image);
    }
    if (suggestion.detail) text.append(" ", part("detail", suggestion.detail));
    if (suggestion.category) text.append(" ", part("category", suggestion.category));
    row.append(text);
    return row;
  }

  function attach(input) {
    const id = `autocomplete-${Math.random().toString(36).slice(2)}`;
    const form = input.form;
    const listeners = new AbortController();
    const option = (name) => input.dataset[name] ?? DEFAULTS[name];
    const list = element("div", {
      id,
      class: "autocomplete-list",
      role: "listbox",
      "aria-label": option("textList"),
      tabindex: -1,
      popover: "manual",
      hidden: "",
    });
    const status = element("span", { class: "autocomplete-status", role: "status" });
    const shell = element("span", { class: "autocomplete-shell" }, list, status);
    let suggestions = [];
    let active = -1;
    let pending = null; // Only the reply to this request may be shown.
    let picking = false;
    let speech;

    const on = (target, type, listener, capture) =>
      target?.addEventListener(type, listener, { capture, signal: listeners.signal });
    const emit = (name, detail) =>
      input.dispatchEvent(
        new CustomEvent(`autocomplete:${name}`, { detail, bubbles: true, cancelable: true }),
      );
    const route = (path) =>
      new URL(option("autocomplete").replace(/\/?$/, "/") + path, document.baseURI);

    // A text/plain body needs no preflight, and keepalive outlasts the page.
    function record(path, body) {
      lastPick(Date.now()); // A search for a title's whole name is a pick too.
      const request = { method: "POST", body: JSON.stringify(body), keepalive: true };
      fetch(route(`api/v1/${path}/`), request).catch(() => {});
    }

    // Waits for a pause, so that a screen reader does not talk over the typing.
    function say(text) {
      clearTimeout(speech);
      status.textContent = "";
      if (text) speech = setTimeout(() => (status.textContent = text), 400);
    }

    function activate(index) {
      active = index;
      [...list.children].forEach((row, at) => row.setAttribute("aria-selected", at === index));
      const row = list.children[index];
      if (row) input.setAttribute("aria-activedescendant", row.id);
      else input.removeAttribute("aria-activedescendant");
      row?.scrollIntoView({ block: "nearest" });
    }

    function place() {
      if (list.hidden) return;
      const field = input.getBoundingClientRect();
      Object.assign(list.style, { left: 0, top: 0, width: `${field.width}px` });
      const box = list.getBoundingClientRect();
      const below = innerHeight - field.bottom;
      const above = below < Math.min(box.height, 120) && field.top > box.height;
      const left = Math.min(field.left, document.documentElement.clientWidth - box.width);
      list.style.left = `${left - box.left}px`;
      list.style.top = `${(above ? field.top - box.height - 6 : field.bottom + 6) - box.top}px`;
    }

    function show(found) {
      const activeId = suggestions[active]?.id;
      const open = found.length > 0;
      suggestions = found;
      list.replaceChildren(
        ...found.map((suggestion, index) => {
          const row = drawRow(suggestion);
          row.id = `${id}-${index}`;
          emit("row", { suggestion, row });
          return row;
        }),
      );
      const changed = list.hidden === open;
      list.hidden = !open;
      list.togglePopover?.(open); // The top layer: no ancestor can clip or cover it.
      input.setAttribute("aria-expanded", open);
      place();
      activate(found.findIndex((suggestion) => suggestion.id === activeId));
      if (changed) emit(open ? "open" : "close");
    }

    function close() {
      pending = null;
      say("");
      show([]);
    }

    async function ask(minLength = option("minLength")) {
      const query = input.value;
      if ([...query.trim()].length < minLength || [...query].length > MAX_QUERY) return close();
      const url = (pending = route("api/v1/suggestions/"));
      url.searchParams.set("q", query);
      for (const name of ["limit", "category", "match"]) {
        if (option(name)) url.searchParams.set(name, option(name));
      }
      // The browser's cache may still hold the order from before the visitor's own pick.
      if (Date.now() - lastPick() < option("freshFor") * 1000) {
        url.searchParams.set("_", Date.now());
      }
      try {
        const response = await fetch(url);
        if (!response.ok) throw new Error(`HTTP ${response.status}`);
        const found = (await response.json()).suggestions;
        if (pending !== url) return;
        show(found);
        pending = null;
        const text = option(["textNone", "textOne"][found.length] ?? "textMany");
        say(text.replace("{count}", found.length));
        emit("results", { query, suggestions: found });
      } catch (error) {
        if (pending !== url) return;
        close();
        emit("error", { query, error });
      }
    }

    // The app's results page counts its own searches, and a site's own may say that it does.
    function serverCounts() {
      const target = new URL(form.getAttribute("action") ?? "", document.baseURI);
      const ours = target.origin + target.pathname === route("search/").href;
      return ours || option("searches") === "server";
    }

    function openResults(extra) {
      const query = { q: input.value, category: option("category") ?? "", ...extra };
      location.assign(route(`search/?${new URLSearchParams(query)}`));
    }

    function pick(suggestion) {
      const query = [...input.value].slice(0, MAX_QUERY).join("");
      close();
      record("selections", { id: suggestion.id, query });
      if (!emit("pick", { suggestion, query })) return;
      const url = webAddress(suggestion.url);
      if (url) return location.assign(url);
      input.blur(); // Ends any composition before the value is written.
      input.value = [...suggestion.title].slice(0, MAX_QUERY).join("");
      if (!form) return openResults({ picked: suggestion.id });
      const marker = element("input", { type: "hidden", name: "picked", value: suggestion.id });
      if (serverCounts()) form.append(marker);
      picking = true;
      form.requestSubmit();
      picking = false;
      marker.remove();
    }

    function submitted() {
      close();
      if (picking || !input.value.trim()) return;
      if (serverCounts()) lastPick(Date.now());
      else record("searches", { query: input.value });
    }

    function pressed(event) {
      const { key } = event;
      // These keys belong to the input method. Safari ends the composition first, and says 229.
      if (event.isComposing || event.keyCode === 229) {
        if (key === "Enter") event.preventDefault();
      } else if (key === "ArrowDown" || key === "ArrowUp") {
        event.preventDefault();
        const stops = suggestions.length + 1; // Every row, and the typed text.
        if (list.hidden) ask(0);
        else activate(((active + 1 + stops + (key === "ArrowUp" ? -1 : 1)) % stops) - 1);
      } else if (key === "Enter" && active >= 0) {
        event.preventDefault();
        pick(suggestions[active]);
      } else if (key === "Enter") {
        close();
        if (!form) openResults();
      } else if (key === "Escape" && (pending || !list.hidden)) {
        event.preventDefault(); // Or the field would be cleared, or its dialog closed.
        close();
      } else if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) {
        activate(-1);
      }
    }

    on(input, "keydown", pressed);
    on(input, "input", () => {
      activate(-1);
      if (input === document.activeElement) ask();
    });
    on(input, "click", () => list.hidden && ask());
    on(input, "blur", close);
    on(form, "submit", submitted);
    on(form, "reset", close);
    // A late reply must not swap the row under a finger, and the field keeps the focus.
    on(list, "pointerdown", () => (pending = null));
    on(list, "mousedown", (event) => event.preventDefault());
    on(list, "click", (event) => {
      const index = [...list.children].findIndex((row) => row.contains(event.target));
      if (index >= 0) pick(suggestions[index]);
    });
    on(window, "scroll", place, true);
    on(window, "resize", place);

    // A page restored from a snapshot of its HTML holds a dead copy of the list.
    const copy = document.getElementById(input.getAttribute("aria-controls"));
    copy?.closest(".autocomplete-shell")?.remove();
    (input.closest("label") ?? input).after(shell);
    input.setAttribute("role", "combobox");
    input.setAttribute("autocomplete", "off");
    input.setAttribute("aria-autocomplete", "list");
    input.setAttribute("aria-controls", id);
    close();
    // The visitor may have been quicker than this script.
    if (input === document.activeElement && input.value !== input.defaultValue) ask();

    return {
      shell,
      detach() {
        pending = null;
        listeners.abort();
        shell.remove();
      },
    };
  }

  function scan() {
    for (const [input, { shell, detach }] of widgets) {
      if (input.isConnected && shell.isConnected) continue;
      detach();
      widgets.delete(input);
    }
    for (const input of document.querySelectorAll("input[data-autocomplete]")) {
      if (!widgets.has(input)) widgets.set(input, attach(input));
    }
    if (widgets.size && script?.src && !document.querySelector("link[data-autocomplete-css]")) {
      const href = new URL("autocomplete.css", script.src);
      // First in the head, so that the site's own rules win.
      document.head.prepend(
        element("link", { rel: "stylesheet", href, "data-autocomplete-css": "" }),
      );
    }
  }

  // Links that the server counts as selections, as on the results page.
  for (const type of ["click", "auxclick"]) {
    document.addEventListener(type, ({ target }) => {
      if (target.closest?.("[data-autocomplete-pick]")) lastPick(Date.now());
    });
  }
  new MutationObserver(scan).observe(document, {
    childList: true,
    subtree: true,
    attributeFilter: ["data-autocomplete"],
  });
  scan();
})();
