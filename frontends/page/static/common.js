// Finding and making elements, notices, and the little that the browser remembers.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** For each folder, as one address may serve another game tomorrow. Not for each book, whose title may be edited. */
export const memory = {
  key: (name) => `${name} ${document.body.dataset.game ?? $("h1")?.title}`,
  get(name) {
    try {
      return JSON.parse(localStorage.getItem(memory.key(name)) ?? "[]");
    } catch {
      return []; // The browser's settings may forbid storage.
    }
  },
  /** Gives whether the browser would keep it. */
  set(name, list) {
    try {
      localStorage.setItem(memory.key(name), JSON.stringify(list));
      return true;
    } catch {
      return false;
    }
  },
};

let fading;
export function notify(html, isError = false) {
  const notice = $("#notice");
  notice.innerHTML = html;
  notice.className = isError ? "error" : "";
  clearTimeout(fading);
  if (!isError) fading = setTimeout(() => notice.replaceChildren(), 4000);
}

export function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function view(name) {
  document.body.dataset.view = name;
  $$("#tabs button").forEach((it) => it.setAttribute("aria-pressed", it.value === name));
}

/** For something of the whole game's, after its title. */
export function fileName(ending) {
  const words = $("h1").textContent.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["game"];
  return `${words.join("_").slice(0, 60)}.${ending}`;
}

export function download(name, content, type = "application/octet-stream") {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
