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
  get: (name) => JSON.parse(localStorage.getItem(memory.key(name)) ?? "[]"),
  set: (name, list) => localStorage.setItem(memory.key(name), JSON.stringify(list)),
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
