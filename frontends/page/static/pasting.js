// What is pasted goes in at once, as it is. If it proves to be a document's table, that then takes its place.

import { $ } from "./common.js";
import { ask } from "./asking.js";
import { box, onEdit, replace, rewrite, select } from "./code.js";
import { drafts } from "./drafts.js";

const plainLines = (text) => text.replace(/\r\n?/g, "\n");
let copied = "";
/** The last paste: its `action`, the `plain` text that it made, and the text as it `stands`. */
let last = null;

async function importTable(own, numbers = "") {
  const reply = await ask("paste", () => ({ ...own.action, do: numbers }));
  if (own !== last || own.action.name !== $("#file").value) return;
  if (box.value !== own.stands) {
    if (reply.text) $("#remark").textContent = "You had typed on, so the table was not imported. Paste it again to import it.";
    return;
  }
  if (reply.text) {
    rewrite((own.stands = reply.text), true);
    select(reply.caret, reply.caret, true);
  }
  $("#remark").innerHTML = reply.html ?? reply.error ?? "";
}

box.addEventListener("paste", (event) => {
  const [text, html] = ["text/plain", "text/html"].map((it) => plainLines(event.clipboardData.getData(it)));
  if (box.readOnly || !text.trim().includes("\n") || text === copied) return;
  event.preventDefault();
  const [name, start, stop] = [$("#file").value, box.selectionStart, box.selectionEnd];
  const action = { name, drafts: { ...drafts(), [name]: box.value }, start, stop, text, html: /<table\b/i.test(html) ? html : "" };
  replace(start, stop, text);
  importTable((last = { action, plain: box.value, stands: box.value }));
});

for (const kind of ["copy", "cut"]) box.addEventListener(kind, () => (copied = box.value.slice(box.selectionStart, box.selectionEnd)));

// The importer's warnings stay while the table is mended. Its buttons would undo that work.
onEdit(() => box.value === last?.stands || $("#remark").querySelectorAll("button").forEach((it) => (it.disabled = true)));

export const pasteActions = {
  "paste-again": (button) => importTable(last, button.value),
  "paste-plain"() {
    rewrite(last.plain, true);
    $("#remark").replaceChildren();
    box.focus();
  },
};
