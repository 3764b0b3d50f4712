// Sends what the GM does, one thing at a time, and asks what a run needs to know.

import { $, notify, view } from "./common.js";
import { clearComplaints, complain } from "./forms.js";
import { sync } from "./pieces.js";
import { send } from "./transport.js";

const DOUBLE_CLICK = { milliseconds: 500, pixels: 24 };
let lastClick;
let pending;
let isBusy = false;

/** By the second half of a double click, the first may be done, and another button under the pointer. */
export function isSecondClick(click) {
  if (!click.detail) return false; // It came from a key.
  const isSoon = lastClick && click.timeStamp - lastClick.timeStamp < DOUBLE_CLICK.milliseconds;
  if (isSoon && Math.hypot(click.clientX - lastClick.clientX, click.clientY - lastClick.clientY) < DOUBLE_CLICK.pixels) return true;
  lastClick = click;
  return false;
}

/** Does the work, unless some is under way. */
export async function alone(work) {
  if (isBusy) return;
  isBusy = document.body.ariaBusy = true;
  try {
    await work();
  } finally {
    isBusy = document.body.ariaBusy = false;
  }
}

/** Does the work once any that is under way is over. */
export async function inTurn(work) {
  while (isBusy) await new Promise((resolve) => setTimeout(resolve, 50));
  await alone(work);
}

export const act = (action, form) => alone(() => perform(action, form));

/** A failure is told in `form`, if there is one. */
export async function perform(action, form) {
  const reply = await send("act", { real_dice: $("#real-dice").checked, ...action });
  if (reply.question) return ask(reply, form);
  $("#question").close();
  if (!reply.error) $("#sheet").close();
  await sync();
  notify(reply.notice ?? "");
  if (reply.error) return complain($("#sheet[open] form") ?? form, reply);
  if (form) clearComplaints(form);
  if (["run", "wait", "roll"].includes(action.do)) view("chronicle");
}

function ask({ question, action }, form) {
  const dialog = $("#question");
  pending = { action, form };
  dialog.innerHTML = question;
  if (!dialog.open) dialog.showModal();
  $(".body", dialog)?.scrollTo(0, 1e9);
  const first = $("[autofocus]", dialog) ?? $(".asked :is(input, select, button)", dialog);
  first.focus();
  first.select?.();
}

export function reply(text, andTheRest = false) {
  const { into } = $("#question form").dataset;
  const action = { ...pending.action, [into]: [...pending.action[into], text] };
  if (andTheRest) action[into === "faces" ? "real_dice" : "asking"] = false;
  act(action, pending.form);
}
