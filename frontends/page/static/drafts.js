// The texts of the rule files that have been opened. What is unsaved is kept by the browser, and shared by its tabs.

import { $, memory } from "./common.js";
import { History } from "./history.js";

/**
 * By name. `saved` is the text of the `version` that `text` was made from, or null if that is no longer known.
 * Only an `own` one may be edited.
 */
export const files = new Map();
let isKept = true;

export const isUnsaved = (file) => file.text !== file.saved;
export const unsavedFiles = () => [...files.values()].filter(isUnsaved);
export const drafts = () => Object.fromEntries(unsavedFiles().map((it) => [it.name, it.text]));

/** Forms and odds follow unsaved text only while it is in sight. */
export const draftsInView = () => ($("#editor").hidden ? {} : drafts());

export function fileOf(name, facts) {
  files.set(name, { name, label: name, own: true, saved: facts.text, ...facts, history: new History() });
  return files.get(name);
}

/** Gives whether the browser had room. Only this file's entry is touched, as another tab may hold another. */
export function keep(file) {
  const others = memory.get("drafts").filter((it) => it.name !== file.name);
  const { name, text, version } = file;
  return (isKept = memory.set("drafts", isUnsaved(file) ? [...others, { name, text, version }] : others));
}

export const keptDrafts = () => memory.get("drafts");

addEventListener("beforeunload", (event) => isKept || !unsavedFiles().length || event.preventDefault());
