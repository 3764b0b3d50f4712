// The editor: which file is open, saving it, and keeping up with changes that are made elsewhere.

import { $, $$, element, memory, notify, view } from "./common.js";
import { alone, inTurn } from "./acting.js";
import { ask } from "./asking.js";
import { box, lineAt, onEdit, rewrite, select, show, startOfLine } from "./code.js";
import { closeCompletion } from "./completion.js";
import { drafts, fileOf, files, isUnsaved, keep, keptDrafts, unsavedFiles } from "./drafts.js";
import { problemActions, refind, stopFinding } from "./findings.js";
import { difference } from "./history.js";
import { pasteActions } from "./pasting.js";
import { onChange, sync } from "./pieces.js";
import { open } from "./rules.js";
import { wanted } from "./search.js";
import { send } from "./transport.js";

const READ_ONLY = "Only to read, as it is not one of this folder’s own files. To alter a part, use its Change button.";
let current = null;
/** The file as it is on the disk, while the two versions are shown. */
let theirs = null;
let hasStarted = false;
let isSaving = false;
/** While text from another tab is put in, which need not be handed back. */
let isFollowing = false;

const optionFor = (name) => $$("#file option").find((it) => it.value === name);
/** One that isn't listed has been deleted. */
const versionOnDisk = (name) => optionFor(name)?.dataset.stamp ?? "";

// What is shown

/** Only if it is news, or a screen reader would repeat it at every key. */
function say(place, text) {
  if (place && place.textContent !== text) place.textContent = text;
}

function showState() {
  for (const file of files.values()) {
    if (!optionFor(file.name) && (file === current || isUnsaved(file))) $("#file").append(new Option(file.label, file.name));
    say(optionFor(file.name), file.label + (isUnsaved(file) ? " •" : ""));
  }
  document.body.toggleAttribute("data-unsaved", unsavedFiles().length > 0);
  say($("#write"), $("#editor").hidden ? "Write rules" : "Back to play");
  if (!current) return;
  $("#file").value = current.name;
  $("#editor").toggleAttribute("data-read-only", !current.own);
  say($("#saved"), !current.own ? READ_ONLY : isUnsaved(current) ? "Unsaved" : current.version ? "Saved" : "Not made yet");
  $("[data-do=revert]").hidden = !isUnsaved(current);
  $("#clash").hidden = isSaving || !isUnsaved(current) || versionOnDisk(current.name) === current.version;
}

function setWriting(isWriting) {
  $("#editor").hidden = !isWriting;
  document.body.toggleAttribute("data-writing", isWriting);
  if (!isWriting) document.body.removeAttribute("data-mending");
  view(isWriting ? "editor" : "rules");
}

const rememberOpenFile = () => memory.set("editing", $("#editor").hidden ? [] : [current.name]);

/** Gives whether it could be read. Without a name, it is the one last open, one with unsaved text, or the house rules. */
async function openFile(name = current?.name ?? unsavedFiles()[0]?.name ?? $("#file").value) {
  if (!files.has(name) || !isUnsaved(files.get(name))) {
    const reply = await send("read", { name });
    if (reply.error) {
      showState();
      return void notify(reply.error, true);
    }
    if (!files.has(name)) fileOf(name, reply);
    else if (!isUnsaved(files.get(name))) takeSaved(files.get(name), reply);
  }
  const wasHidden = $("#editor").hidden;
  const isOther = current !== files.get(name);
  setWriting(true);
  if (isOther) {
    closeCompletion();
    show((current = files.get(name)));
    $("#remark").replaceChildren();
  }
  showState();
  rememberOpenFile();
  if (isOther || wasHidden) refind(true);
  if (wasHidden) open(false);
  return true;
}

function closeEditor() {
  setWriting(false);
  stopFinding();
  showState();
  rememberOpenFile();
  if (unsavedFiles().length) notify("Your unsaved text is kept. Play goes by the saved rules.");
  if (!$$("#index a").some((it) => it.dataset.name === wanted())) history.replaceState(null, "", "#");
  open(false);
  $("#write")?.focus();
}

async function goTo(name, line) {
  if (await openFile(name)) select(startOfLine(line), startOfLine(line), true);
}

// The disk, and other tabs

/** In a step that can be undone. */
function setText(file, text) {
  if (file === current) return rewrite(text);
  if (file.text !== text) file.history.record(difference(file.text, text));
  file.text = text;
}

function takeSaved(file, { text, version }) {
  Object.assign(file, { saved: text, version });
  setText(file, text);
}

/** A file with no unsaved text follows the disk. Any other is left for the GM to decide. */
async function followDisk() {
  for (const file of isSaving ? [] : [...files.values()]) {
    if (file.saved !== null && versionOnDisk(file.name) === file.version) continue;
    const before = file.version;
    const reply = await send("read", { name: file.name });
    if (reply.error || file.version !== before) continue;
    if (reply.text === file.text || (!isUnsaved(file) && reply.version)) takeSaved(file, reply);
    else if (reply.version === file.version) file.saved = reply.text;
    else if (!isUnsaved(file) && file === current) Object.assign(file, { saved: reply.text, version: "" }); // Deleted.
    else if (!isUnsaved(file)) files.delete(file.name);
    if (files.has(file.name)) keep(file);
  }
  showState();
}

/** Those that outlasted a reload, or were typed in another tab. */
function takeKeptDrafts() {
  for (const { name, text, version } of keptDrafts()) {
    const file = files.get(name) ?? fileOf(name, { text, version, saved: null });
    if (file.version !== version) Object.assign(file, { version, saved: null });
    setText(file, text);
  }
}

addEventListener("storage", ({ key }) => {
  if (!hasStarted || key !== memory.key("drafts")) return;
  isFollowing = true;
  takeKeptDrafts();
  isFollowing = false;
  showState();
});

onChange(async (changed) => {
  document.body.toggleAttribute("data-welcome", Boolean($("#welcome section")));
  if (!hasStarted) takeKeptDrafts();
  if (changed.has("files")) await followDisk();
  else showState();
  if (!hasStarted) {
    hasStarted = true;
    const [name] = memory.get("editing");
    if (name && (optionFor(name) || files.has(name)) && !$("#welcome section")) await openFile(name);
  } else if (changed.has("files") && !$("#editor").hidden) refind();
});

onEdit(() => {
  if (!isFollowing && !keep(current)) $("#remark").textContent = "The browser has no room to keep this text through a reload. Save it soon.";
  showState();
  refind();
});

// Saving

/** Gives whether it was saved. */
async function save(file) {
  const { name, text, version } = file;
  const reply = await send("save", { name, drafts: { [name]: text }, seen: { [name]: version } });
  if (reply.error) notify(reply.error, true);
  if (reply.conflict) await showBoth(file, reply.conflict);
  if (!reply.version) return false;
  Object.assign(file, { saved: text, version: reply.version });
  keep(file);
  const said = `Saved ${name}. ${reply.note} ${reply.paused ? "Play is paused until the problems are mended." : ""}`;
  notify(element("span", said).outerHTML);
  return true;
}

/** Gives whether all unsaved text is saved. */
export async function saveAll() {
  let isSaved = false;
  await inTurn(async () => {
    isSaved = isSaving = true;
    const isNew = current && !current.version && current.own;
    for (const file of new Set([...(isNew ? [current] : []), ...unsavedFiles()])) isSaved &&= await save(file);
    await sync();
    isSaving = false;
    await followDisk();
    if ($("#call[data-unsaved]")) await open(false);
  });
  return isSaved;
}

async function showBoth(file, onDisk) {
  await openFile(file.name);
  theirs = onDisk;
  const texts = [file.text, onDisk.version ? onDisk.text : "(It has been deleted.)"].map((it) => it.split("\n"));
  const sides = [$("#mine"), $("#theirs")];
  sides.forEach((side, at) => {
    const others = new Set(texts[1 - at]);
    side.replaceChildren(...texts[at].map((line) => (others.has(line) ? `${line}\n` : element("mark", `${line}\n`))));
  });
  if (!$("#both").open) $("#both").showModal();
  for (const side of sides) side.scrollTop = ($("mark", side)?.offsetTop ?? 0) - 60;
}

// Edits that Python writes

/** The reply has the new text of its `file`, or a line to go to. It is dropped if that file was edited meanwhile. */
export function written(name, action) {
  return alone(async () => {
    const reply = await ask(name, () => ({ name: current?.name ?? "", drafts: drafts(), ...action }));
    if (reply.error) return notify(reply.error, true);
    if (reply.line) return goTo(reply.file, reply.line);
    if (!(await openFile(reply.file ?? reply.asked.name))) return;
    if (drafts()[current.name] !== reply.asked.drafts[current.name]) return notify("The text changed meanwhile. Try again.", true);
    const line = lineAt(box.selectionStart);
    rewrite(reply.text);
    const caret = reply.caret ?? startOfLine(line);
    select(caret, caret, "caret" in reply);
  });
}

export async function start(book) {
  const reply = await send("start", { name: book });
  await sync();
  if (reply.error) return void notify(reply.error, true);
  await openFile(reply.file);
  return true;
}

export const editorActions = {
  ...problemActions,
  ...pasteActions,
  write: async () => ($("#editor").hidden ? (await openFile()) && box.focus() : closeEditor()),
  mend: (button) => (button.value ? goTo(button.value, Number(button.dataset.line)) : openFile()),
  goto: (button) => goTo(button.value, Number(button.dataset.line)),
  change: (button) => written("change", { text: button.value }),
  tidy: () => written("tidy"),
  save: saveAll,
  start: (button) => alone(() => start(button.value)),
  async revert() {
    const reply = await send("read", { name: current.name });
    if (reply.error) return notify(reply.error, true);
    takeSaved(current, reply);
    keep(current);
    showState();
    box.focus();
  },
  async compare() {
    const reply = await send("read", { name: current.name });
    if (reply.error) notify(reply.error, true);
    else showBoth(current, reply);
  },
  "keep-mine"() {
    $("#both").close();
    Object.assign(current, { version: theirs.version, saved: theirs.version ? theirs.text : null });
    keep(current);
    saveAll();
  },
  "take-theirs"() {
    $("#both").close();
    takeSaved(current, theirs);
    keep(current);
    showState();
    box.focus();
  },
};

box.addEventListener("focus", () => view("editor"));

document.addEventListener("change", ({ target }) => {
  if (target.id === "file") openFile(target.value);
  if (target.id === "add" && target.value) {
    written("add", { text: target.value });
    target.value = "";
  }
});

document.addEventListener("keydown", (event) => {
  if ($("#editor").hidden || $("dialog[open]")) return;
  if ((event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase() === "s") saveAll();
  else if (event.altKey && event.shiftKey && event.code === "KeyF" && !box.readOnly) written("tidy");
  else return;
  event.preventDefault();
});
