// Saves a copy of the game, as one file that plays in any browser.

import { $, $$, download, fileName, notify } from "./common.js";
import { unsavedFiles } from "./drafts.js";
import { send } from "./transport.js";

const form = $("#copy form");
const boxes = $$("input", form);

export const copyActions = {
  "offer-copy"() {
    $("#copy .error").textContent = unsavedFiles().map((it) => `It won’t have your unsaved text in ${it.name}.`).join(" ");
    $("#copy").showModal();
  },
  async "save-copy"() {
    const button = $(".primary", form);
    const values = Object.fromEntries(boxes.filter((it) => it.checked).map((it) => [it.name, "yes"]));
    button.disabled = form.ariaBusy = true;
    const { page, error } = await send("copy", { values });
    button.disabled = form.ariaBusy = false;
    if (error) return void ($("#copy .error").innerHTML = error);
    download(fileName("html"), page, "text/html");
    $("#copy").close();
    notify("The copy is among your downloads.");
  },
};

// Each needs those before it: notes are in sheets, and the story can tell what they say.
form.addEventListener("change", ({ target }) => {
  const at = boxes.indexOf(target);
  for (const box of target.checked ? boxes.slice(0, at) : boxes.slice(at)) box.checked = target.checked;
});
