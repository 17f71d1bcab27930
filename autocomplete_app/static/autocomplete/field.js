/* Makes a pick the value of an AutocompleteField, in fields that are there now or added later.
   Keep this file ASCII: a page may have it read in another encoding. */
(() => {
  "use strict";
  const LOADED = Symbol.for("django-smart-autocomplete field");
  if (window[LOADED]) return;
  window[LOADED] = true;

  const INPUT = ".autocomplete-field > [data-autocomplete]";
  const SELECT = "select[data-autocomplete-value]";

  function partsOf(field) {
    return {
      select: field.previousElementSibling,
      input: field.querySelector(":scope > input"),
      label: field.querySelector(".autocomplete-label"),
      chosen: field.querySelector(".autocomplete-chosen"),
      offers: field.querySelector(".autocomplete-offers"),
    };
  }

  function on(type, listener) {
    const listen = (event) =>
      event.target.matches?.(INPUT) && listener(event, partsOf(event.target.parentNode));
    document.addEventListener(type, listen, true);
  }

  const announce = (node) => node.dispatchEvent(new Event("change", { bubbles: true }));

  function tick({ input, chosen }, value, text) {
    let box = [...chosen.querySelectorAll("input")].find((other) => other.value === value);
    if (!box) {
      const [label, name] = ["label", "bdi"].map((tag) => document.createElement(tag));
      box = Object.assign(document.createElement("input"), { type: "checkbox", value });
      box.name = input.name.replace(/_text$/, "");
      if (input.hasAttribute("form")) box.setAttribute("form", input.getAttribute("form"));
      name.textContent = text;
      label.append(box, name);
      chosen.append(label);
    }
    box.checked = true;
    announce(box);
  }

  // Shows what a pick, one of admin's pop-ups or the site's own script has put in the select.
  function follow(select) {
    const parts = partsOf(select.nextElementSibling);
    if (select.multiple) {
      for (const option of [...select.selectedOptions]) {
        tick(parts, option.value, option.text);
        option.remove();
      }
    } else if (select.value || parts.label.value) {
      parts.input.value = parts.label.value = select.selectedOptions[0]?.text ?? "";
    }
  }

  on("autocomplete:pick", (event, { select, input, offers }) => {
    event.preventDefault();
    const { value, title } = event.detail.suggestion;
    const known = [...select.options].find((option) => option.value === value);
    (known ?? select.appendChild(new Option(title, value))).selected = true;
    offers?.remove();
    input.blur(); // Ends any composition before the value is written.
    input.value = "";
    follow(select);
    input.focus();
    if (!select.multiple) announce(select);
  });

  // Edited text no longer stands for the value. The server looks it up unless a pick follows.
  on("input", (event, { select, label, offers }) => {
    offers?.remove();
    if (!label || !select.value) return;
    select.value = label.value = "";
    announce(select);
  });

  // Enter submits only while the list is shut, and not by being held down after a pick.
  on("keydown", (event, { input }) => {
    if (event.key !== "Enter" || input.hasAttribute("aria-activedescendant")) return;
    if (event.repeat || input.getAttribute("aria-expanded") === "true") event.preventDefault();
    if (!input.form) event.stopPropagation(); // The typeahead would open a results page.
  });

  // The page knows whether its user may still search, so a new scope is read from a fresh copy.
  async function renewed(input) {
    // A queryset that holds the time makes another lookup each time, and a formset renumbers.
    const likenesses = [
      ({ dataset }) => dataset.scope.split(":")[0],
      ({ name }) => name,
      ({ name }) => name.replace(/-(\d+|__prefix__)-/g, "--"),
    ];
    const reply = await fetch(location.href, { cache: "no-store" });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const roots = [page, ...[...page.querySelectorAll("template")].map((node) => node.content)];
    const inputs = roots.flatMap((root) => [...root.querySelectorAll(INPUT)]);
    const twins = likenesses.flatMap((of) => inputs.filter((other) => of(other) === of(input)));
    return twins[0]?.dataset.scope;
  }
  on("autocomplete:scope", (event, { input }) => event.detail.supply(renewed(input)));

  document.addEventListener("change", ({ target }) => target.matches?.(SELECT) && follow(target));
  // Admin's pop-ups change the options, and tell only jQuery.
  new MutationObserver((changes) => {
    if (document.readyState === "loading") return; // A field may be half parsed.
    const selects = new Set(changes.map(({ target }) => target.closest?.(SELECT)));
    for (const select of selects) if (select?.isConnected) follow(select);
  }).observe(document, { childList: true, subtree: true });
})();
