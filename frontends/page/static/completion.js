// The words that could come next. They are asked for once a word, and narrowed here as it is typed.

import { $, element } from "./common.js";
import { ask } from "./asking.js";
import { box, onEdit, replace, whereIs } from "./code.js";
import { drafts } from "./drafts.js";

const MOST_SHOWN = 50;
const WORD = /^[\p{L}\p{N}_]$/u;
const [popup, list] = [$("#completion"), $("#options")];
/** The word that is being typed: where it starts, and its options once they have come. */
let word = null;
let shown = [];
let chosen = 0;
/** Enter takes an option only if the list was asked for or moved through. Otherwise it ends the line. */
let isWanted = false;

export function closeCompletion() {
  word = null;
  hide();
}

function hide() {
  popup.hidden = true;
  box.removeAttribute("aria-activedescendant");
}

async function begin(wanted) {
  const own = (word = { start: box.selectionStart });
  isWanted = wanted;
  hide();
  const reply = await ask("complete", () => word === own && { name: $("#file").value, drafts: drafts(), start: box.selectionStart });
  if (word !== own || !reply?.options) return;
  Object.assign(word, { start: reply.start, options: reply.options });
  narrow();
}

function narrow() {
  if (!word?.options) return;
  if (box.selectionStart < word.start) return closeCompletion();
  const typed = box.value.slice(word.start, box.selectionStart).toLowerCase();
  const starting = word.options.filter(([label]) => label.toLowerCase().startsWith(typed));
  const holding = typed.length > 1 ? word.options.filter(([label]) => label.toLowerCase().includes(`_${typed}`)) : [];
  shown = [...new Set([...starting, ...holding])].filter(([, text]) => text !== typed).slice(0, MOST_SHOWN);
  if (!shown.length) return hide();
  list.replaceChildren(...shown.map(([label], at) => Object.assign(element("li", label), { id: `option-${at}`, role: "option" })));
  popup.hidden = false;
  choose(0);
  const [left, top, bottom] = whereIs(word.start);
  const isBelow = bottom + popup.offsetHeight <= box.clientHeight || top < box.clientHeight / 2;
  popup.style.left = `${Math.max(0, Math.min(left, box.clientWidth - popup.offsetWidth))}px`;
  popup.style.top = isBelow ? `${bottom}px` : "auto";
  popup.style.bottom = isBelow ? "auto" : `${box.offsetHeight - top}px`;
}

function choose(at) {
  chosen = (at + shown.length) % shown.length;
  [...list.children].forEach((it, place) => (it.ariaSelected = place === chosen));
  list.scrollTop = list.children[chosen].offsetTop - list.clientHeight / 2;
  box.setAttribute("aria-activedescendant", `option-${chosen}`);
  $("#gist").textContent = shown[chosen][2];
}

const accept = (at) => replace(word.start, box.selectionStart, shown[at][1]);

onEdit(({ given }, kind) => {
  const isTyped = kind === "insertText";
  if (word && ((isTyped && WORD.test(given)) || (kind === "deleteContentBackward" && !popup.hidden))) narrow();
  else if (isTyped && (WORD.test(given) || [".", "{"].includes(given))) begin(false);
  else closeCompletion();
});

// On the way down, so that these come before the box's own use of Tab.
$("#paper").addEventListener("keydown", (event) => {
  const { key } = event;
  if (event.isComposing) return;
  if (event.ctrlKey && event.code === "Space" && !box.readOnly) begin(true);
  else if (!popup.hidden && ["ArrowDown", "ArrowUp"].includes(key)) {
    isWanted = true;
    choose(chosen + (key === "ArrowDown" ? 1 : -1));
  } else if (!popup.hidden && !event.shiftKey && (key === "Tab" || (key === "Enter" && isWanted))) accept(chosen);
  else return void (/^(Escape|Arrow|Home|End|Page)/.test(key) && closeCompletion());
  event.preventDefault();
}, true);

popup.addEventListener("mousedown", (event) => {
  event.preventDefault();
  if (event.target.role === "option") accept([...list.children].indexOf(event.target));
});
for (const kind of ["blur", "mousedown", "wheel"]) box.addEventListener(kind, closeCompletion, { passive: true });
