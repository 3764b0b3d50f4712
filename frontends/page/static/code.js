// The box of text: a textarea with invisible letters, over a coloured copy of the lines that are in sight.

import { $, element } from "./common.js";
import { difference } from "./history.js";

const INDENT = "  ";
const OPENS_A_BLOCK = /^(?:(?:replace|amend|inner|urgent) +)*(?:rule|table|deck|condition|example|character|game|record)\b|^ +(?:if|else|for|repeat|while|every|after|on|before|at)\b/i;
export const box = $("#text");
const [painted, numbers] = [$("#painted"), $("#gutter div")];
const listeners = [];
/** By layer, stretches of the text: each is a start, an end and a class. They move with the text until they are renewed. */
const marks = { colours: [], problems: [], examples: [] };
let file;
let lineStarts = [0];
/** What the margin shows. */
let numbered = "";
let isPainting = false;
let tabLeaves = false;

/** The listener gets the edit, and the browser's name for its kind if it was typed. */
export const onEdit = (listener) => listeners.push(listener);
export const lineAt = (offset) => lineStarts.findLastIndex((it) => it <= offset) + 1;
export const startOfLine = (line) => lineStarts[Math.min(line, lineStarts.length) - 1];
const lineHeight = () => parseFloat(getComputedStyle(box).lineHeight);

// Showing

export function show(shown) {
  if (file) file.view = [box.selectionStart, box.scrollTop];
  file = shown;
  box.value = file.text;
  box.readOnly = !file.own;
  for (const layer in marks) marks[layer] = [];
  const [caret, top] = file.view ?? [0, 0];
  box.setSelectionRange(caret, caret);
  box.scrollTo(0, top);
  findLines();
}

function findLines() {
  lineStarts = [0];
  for (let at = 0; (at = file.text.indexOf("\n", at) + 1); ) lineStarts.push(at);
  repaint();
}

/** The stretches are of `text`, which may have been edited since. */
export function mark(layer, stretches, text = file.text) {
  marks[layer] = text === file.text ? stretches : moved(stretches, difference(text, file.text));
  repaint();
}

/** A word that is typed on keeps its colour. */
function moved(stretches, { start, taken, given }) {
  const [end, shift] = [start + taken.length, given.length - taken.length];
  const grows = /^[\p{L}\p{N}_]*$/u.test(given);
  return stretches.flatMap((it) => {
    const [from, to, name] = it;
    if (to < start || (to === start && !grows)) return [it];
    if (from >= end) return [[from + shift, to + shift, name]];
    return from <= start && to >= end && !given.includes("\n") ? [[from, to + shift, name]] : [];
  });
}

function repaint() {
  if (!isPainting) requestAnimationFrame(paint);
  isPainting = true;
}

function paint() {
  isPainting = false;
  if (!file) return;
  const [height, { scrollLeft, scrollTop }] = [lineHeight(), box];
  const first = Math.max(0, Math.min(Math.floor(scrollTop / height) - 1, lineStarts.length - 1));
  const last = Math.min(first + Math.ceil(box.clientHeight / height) + 2, lineStarts.length);
  const [start, end] = [lineStarts[first], lineStarts[last] ?? file.text.length];
  const inSight = (layer) => marks[layer].filter(([from, to]) => to >= start && from <= end);
  const text = `${file.text.slice(start, end)} `;
  const classes = Array(text.length).fill("");
  for (const [from, to, name] of [...inSight("colours"), ...inSight("problems")]) {
    const left = from === to && /^\n|^ $/.test(text.slice(from - start, from - start + 2)) ? from - 1 : from;
    for (let at = Math.max(left - start, 0); at < Math.min(Math.max(to, left + 1) - start, text.length); at++) classes[at] += ` ${name}`;
  }
  const runs = [];
  for (let from = 0, to = 1; to <= text.length; to++) {
    if (classes[to] === classes[from]) continue;
    runs.push(classes[from] ? element("span", text.slice(from, to), classes[from]) : text.slice(from, to));
    from = to;
  }
  painted.replaceChildren(...runs);
  painted.style.translate = `${-scrollLeft}px ${first * height - scrollTop}px`;
  numbers.style.translate = `0 ${first * height - scrollTop}px`;
  const signs = new Map([...inSight("examples"), ...inSight("problems")].map(([from, , name]) => [lineAt(from), name]));
  const wanted = JSON.stringify([first, last, ...signs]);
  if (wanted === numbered) return;
  numbered = wanted;
  numbers.replaceChildren(...Array.from({ length: last - first }, (_, at) => element("div", first + at + 1, signs.get(first + at + 1))));
}

/** Where a place in the text is, from the box's corner: its left, top and bottom. */
export function whereIs(offset) {
  const [line, style] = [lineAt(offset), getComputedStyle(box)];
  const ruler = painted.appendChild(element("span", file.text.slice(startOfLine(line), offset), "ruler"));
  const left = parseFloat(style.paddingLeft) + ruler.offsetWidth - box.scrollLeft;
  const top = parseFloat(style.paddingTop) + (line - 1) * lineHeight() - box.scrollTop;
  ruler.remove();
  return [left, top, top + lineHeight()];
}

/** Scrolls only if it has to; or with `toTop`, so that what follows is in sight. */
export function select(start, end = start, toTop = false) {
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, end);
  const [left, top, bottom] = whereIs(start);
  if (toTop) box.scrollTop += top - 4 * lineHeight();
  else if (top < 0) box.scrollTop += top - lineHeight();
  else if (bottom > box.clientHeight) box.scrollTop += bottom - box.clientHeight + lineHeight();
  if (left < 0 || left > box.clientWidth - 20) box.scrollLeft += left - box.clientWidth / 2;
}

// Editing

function noteEdit(edit, kind) {
  file.text = box.value;
  for (const layer in marks) marks[layer] = moved(marks[layer], edit);
  findLines();
  listeners.forEach((listener) => listener(edit, kind));
}

function apply(edit) {
  const [left, top] = [box.scrollLeft, box.scrollTop];
  box.setRangeText(edit.given, edit.start, edit.start + edit.taken.length);
  box.scrollTo(left, top);
  noteEdit(edit);
}

/** Makes this the whole text, in a step that can be undone; or if it `joins`, as part of the last step. */
export function rewrite(text, joins = false) {
  if (text === file.text) return;
  const edit = difference(file.text, text);
  if (joins) file.history.join(edit);
  else file.history.record(edit);
  apply(edit);
}

export function replace(start, end, given) {
  const edit = { start, taken: file.text.slice(start, end), given };
  file.history.record(edit);
  apply(edit);
  select(start + given.length);
}

function travel(edits) {
  if (box.readOnly || !edits.length) return;
  edits.forEach(apply);
  const { start, given } = edits.at(-1);
  select(given.includes("\n") ? start : start + given.length);
}

function newLine() {
  const line = file.text.slice(startOfLine(lineAt(box.selectionStart)), box.selectionStart);
  replace(box.selectionStart, box.selectionEnd, `\n${line.match(/^[ \t]*/)[0]}${OPENS_A_BLOCK.test(line) ? INDENT : ""}`);
}

function indent(isOut) {
  const { selectionStart: from, selectionEnd: to } = box;
  if (from === to && !isOut) return replace(from, to, INDENT);
  const start = startOfLine(lineAt(from));
  const end = Math.max(to, start + file.text.slice(start, start + 2).match(/^[ \t]*/)[0].length);
  const lines = file.text.slice(start, end);
  const given = isOut ? lines.replace(/^( {1,2}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
  if (given !== lines) replace(start, end, given);
  if (from !== to) box.setSelectionRange(start, start + given.length);
}

box.addEventListener("input", (event) => {
  if (box.value === file.text) return;
  const edit = difference(file.text, box.value, box.selectionEnd);
  file.history.record(edit, /^(insert(Composition)?Text|deleteContent)/.test(event.inputType) ? event.inputType : "");
  noteEdit(edit, event.inputType);
});

box.addEventListener("beforeinput", (event) => {
  const { inputType } = event;
  if (inputType === "historyUndo") travel(file.history.undo());
  else if (inputType === "historyRedo") travel(file.history.redo());
  else if (inputType === "insertLineBreak") newLine();
  else return;
  event.preventDefault();
});

box.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || ["Shift", "Control", "Meta"].includes(event.key)) return;
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
  const command = (event.ctrlKey || event.metaKey) && !event.altKey && letter;
  const leaves = tabLeaves || box.readOnly;
  tabLeaves = event.key === "Escape";
  if (command === "z" && !event.shiftKey) travel(file.history.undo());
  else if (command === "z" || command === "y") travel(file.history.redo());
  else if (event.key === "Tab" && !leaves && !command) indent(event.shiftKey);
  else return;
  event.preventDefault();
});

box.addEventListener("blur", () => (tabLeaves = false));
box.addEventListener("scroll", repaint);
new ResizeObserver(repaint).observe(box);
