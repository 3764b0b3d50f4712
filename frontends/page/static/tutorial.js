// The tutorial's first steps, one at a time above the editor. Their words are in index.html.

import { $, element, memory, view } from "./common.js";
import { alone } from "./acting.js";
import { start, written } from "./editor.js";
import { fill } from "./forms.js";
import { findOdds } from "./odds.js";
import { onChange } from "./pieces.js";
import { open } from "./rules.js";

const steps = [...$("#tutorial").content.children];

/** Steps count from 1, and there is none at 0 or past the last. */
function showStep(number) {
  const step = steps[number - 1];
  memory.set("step", step ? [number] : []);
  if (!step) return $("#steps").replaceChildren();
  const button = (text, value) => {
    const made = Object.assign(element("button", text, "small"), { value });
    made.dataset.do = "step-to";
    return made;
  };
  const header = element("header", "");
  header.append(element("h3", `${number} of ${steps.length}: ${step.title}`));
  if (number > 1) header.append(button("Back", number - 1));
  if (number < steps.length) header.append(button("Next", number + 1));
  header.append(button(number < steps.length ? "Stop" : "Finish", 0));
  $("#steps").replaceChildren(header, ...step.cloneNode(true).children);
}

async function showFall() {
  history.replaceState(null, "", "#fall");
  await open(false);
  if ($("#call")?.dataset.name !== "fall") return;
  fill($("#call"), { height: "12 m" });
  fill($("#asking"), { of: "?", expression: "victim.broken" });
  findOdds();
}

export const tutorialActions = {
  tutorial: () => alone(async () => (await start("coriolis")) && (showStep(1), showFall())),
  "step-to"(button) {
    showStep(Number(button.value));
    ([...$("#steps").querySelectorAll("button")].find((it) => it.textContent === button.textContent) ?? $("#text")).focus();
  },
  "step-add": (button) => written("add", { text: button.value, do: "once" }),
  "step-fall": () => showFall().then(() => view("rules")),
};

onChange(() => $("#steps").firstChild || memory.get("step").forEach(showStep));
