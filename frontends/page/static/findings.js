// What follows the text: its colours and problems, a word on what is at the caret, its examples, and the odds beside it.

import { $, element, parsed } from "./common.js";
import { ask } from "./asking.js";
import { box, mark, replace, select } from "./code.js";
import { drafts } from "./drafts.js";
import { forgetOdds } from "./odds.js";
import { open } from "./rules.js";
import { wanted } from "./search.js";
import { send } from "./transport.js";

const SHORTEST_PAUSE = 150;
const LONGEST_PAUSE = 600;
const AFTER = { typing: SHORTEST_PAUSE, caret: 250, odds: 350, examples: 700 };
const MOST_LISTED = 50;
const timers = {};
/** The last analysis, with the `text` that it was of. */
let latest = null;
let running = new AbortController();
/** What the form beside the editor was last drawn from. */
let drawn = "{}";

const request = () => !$("#editor").hidden && { name: $("#file").value, drafts: drafts() };
const isCurrent = () => latest?.text === box.value && latest.name === $("#file").value;

function later(name, work) {
  clearTimeout(timers[name]);
  timers[name] = setTimeout(work, AFTER[name]);
}

export function stopFinding() {
  Object.values(timers).forEach(clearTimeout);
  running.abort();
}

/** After an edit; or `atOnce`, when a file is opened. */
export function refind(atOnce = false) {
  stopFinding();
  $("#findings").ariaBusy = true;
  $("#explained").replaceChildren();
  if (!atOnce) return later("typing", analyse);
  for (const id of ["#faults", "#examples"]) $(id).replaceChildren();
  analyse();
}

async function analyse() {
  let text, began;
  const reply = await ask("analyse", () => (([text, began] = [box.value, performance.now()]), request()));
  // A slow check waits for a real pause, and leaves the processor to the typing.
  if (reply) AFTER.typing = Math.min(Math.max(SHORTEST_PAUSE, (performance.now() - began) / 2), LONGEST_PAUSE);
  if (!reply || reply.asked.name !== $("#file").value) return;
  if (reply.error) return void ($("#faults").innerHTML = `<li class="failed">${reply.error}</li>`);
  latest = { ...reply, text, name: reply.asked.name };
  const { colours, kinds, problems } = reply;
  const coloured = Array.from({ length: colours.length / 3 }, (_, at) => [colours[3 * at], colours[3 * at + 1], `is-${kinds[colours[3 * at + 2]]}`]);
  mark("colours", coloured, text);
  if (!isCurrent()) return;
  mark("problems", problems.filter((it) => it.range).map((it) => [...it.range, `has-${it.severity}`]).reverse());
  const hasErrors = problems.some((it) => it.severity === "error");
  $("#faults").replaceChildren(...problems.slice(0, MOST_LISTED).map(listed));
  if (!problems.length && !box.readOnly) $("#faults").append(element("li", "No problems.", "passed"));
  $("#unused").hidden = reply.in_force || box.readOnly;
  $("#findings").ariaBusy = false;
  document.body.toggleAttribute("data-mending", hasErrors);
  caretMoved();
  if (hasErrors || box.readOnly) {
    $("#examples").replaceChildren();
    mark("examples", []);
  } else later("examples", runExamples);
  if (hasErrors) {
    forgetOdds();
    drawn = "";
  }
}

function listed(problem, at) {
  const item = element("li", "", `has-${problem.severity}`);
  const button = (text, action, className) => {
    const made = Object.assign(element("button", text, className), { value: problem.range ? at : problem.file });
    Object.assign(made.dataset, { do: action, line: problem.line });
    return made;
  };
  const place = problem.range ? button(`Line ${problem.line}`, "problem", "link goto") : button(`${problem.label}, line ${problem.line}`, "goto", "link goto");
  item.append(place, " ", parsed(`${problem.cause} <span class="muted">${problem.mend}</span> `));
  if (typeof problem.fix === "string") item.append(button(problem.fix ? `Change to ${problem.fix}` : "Take this out", "fix", "small"));
  return item;
}

async function runExamples() {
  const { signal } = (running = new AbortController());
  const reply = await send("examples", request(), signal);
  if (signal.aborted) return;
  $("#examples").innerHTML = reply.html ?? "";
  mark("examples", reply.marks?.map(([start, passes]) => [start, start + 1, passes ? "passes" : "fails"]) ?? []);
}

function caretMoved() {
  if (!isCurrent() || $("#editor").hidden) return;
  later("caret", explain);
  later("odds", followCaret);
}

async function explain() {
  const reply = await ask("explain", () => isCurrent() && request() && { ...request(), start: box.selectionStart });
  if (reply) $("#explained").innerHTML = reply.html ?? "";
}

/** The form beside the editor is of the rule that the caret is in, unless the GM has since gone to another. */
function followCaret() {
  if (document.body.hasAttribute("data-mending")) return;
  const name = document.activeElement === box && latest.outline.findLast(([start]) => start <= box.selectionStart)?.[1];
  const hidesOdds = name && name.startsWith("let ") && $("#call") && !box.readOnly; // A constant has none of its own.
  const isOther = name && name !== wanted() && latest.in_force && !hidesOdds;
  if (isOther) history.replaceState(null, "", `#${encodeURIComponent(name)}`);
  if (isOther || drawn !== JSON.stringify(drafts())) open(false);
  drawn = JSON.stringify(drafts());
}

/** A problem's place holds only for the text that it was found in. */
export const problemActions = {
  problem: (button) => isCurrent() && select(...latest.problems[button.value].range),
  fix(button) {
    const { range, fix } = latest.problems[button.value];
    if (isCurrent() && !box.readOnly) replace(...range, fix);
  },
};

for (const kind of ["keyup", "mouseup", "focus"]) box.addEventListener(kind, caretMoved);
