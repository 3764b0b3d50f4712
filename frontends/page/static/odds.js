// The odds beside a rule's form.

import { $, $$, element } from "./common.js";
import { draftsInView } from "./drafts.js";
import { changedValues, showUnits } from "./forms.js";
import { send } from "./transport.js";

const ROUGH_AFTER = 400;
let asked = "";
let abandon = new AbortController();

/** The input for the values of what a list chooses to sweep. */
export const rangeOf = (across) => across.closest("label").nextElementSibling;

export function forgetOdds() {
  asked = "";
  abandon.abort();
}

export function stopOdds() {
  const chart = $("#chart");
  forgetOdds();
  chart.ariaBusy = false;
  if (chart.matches(".stale")) chart.replaceChildren();
  chart.classList.remove("stale");
  $(".rough", chart)?.remove();
  chart.prepend(element("p", `Stopped${chart.firstChild ? ", with only a rough look" : ""}. Change the question to go on.`, "note"));
}

/** Asks again only if the question, or a sheet in it, is different. Slow odds get a quick sample first. */
export async function findOdds() {
  const [form, asking, chart] = [$("#call"), $("#asking"), $("#chart")];
  if (!form) return;
  const { of, expression, also, given, causes, wait, compare } = asking.elements;
  expression.hidden = of.value !== "?";
  const axes = $$("[name^=across]", asking).map((it) => [it.value, rangeOf(it)]);
  axes.forEach(([key, range]) => (range.hidden = !key));
  const sweeps = axes.filter(([key]) => key).map(([key, range]) => [key, range.value]);
  showUnits(form);
  const action = {
    name: form.dataset.name,
    values: changedValues(form),
    of: expression.hidden ? of.value : expression.value,
    wait: wait?.value.trim() ?? "",
    also: also.value.trim(),
    given: given.value.trim(),
    causes: causes.checked,
    sweep: sweeps.flat(),
    compare: compare?.checked ?? false,
    drafts: draftsInView(),
  };
  const files = Object.values(action.values).flat();
  const versions = $$(".card").filter((it) => it.closest("#game") || files.includes(it.dataset.file)).map((it) => it.dataset.version);
  const question = JSON.stringify([action, versions]);
  if (question === asked) return;
  asked = question;
  abandon.abort();
  const { signal } = (abandon = new AbortController());
  const missing = $$("[name]:invalid", form).filter((it) => !sweeps.some(([key]) => key === it.name)).map((it) => it.ariaLabel);
  if (!expression.hidden && !action.of) missing.push("an expression");
  chart.ariaBusy = !missing.length;
  chart.classList.toggle("stale", !missing.length);
  if (missing.length) return chart.replaceChildren(element("p", `Fill in ${missing.join(" and ")} to see the odds.`, "note"));
  const show = (reply) => {
    chart.innerHTML = reply.html ?? `<div class="note refusal">${reply.error}</div>`;
    if (reply.field) chart.firstChild.prepend(element("b", `${reply.field.replaceAll("_", " ")}: `));
    chart.classList.remove("stale");
  };
  const first = setTimeout(async () => {
    const reply = await send("odds", { ...action, rough: true }, signal);
    if (!signal.aborted && reply.html) show(reply);
  }, ROUGH_AFTER);
  const own = abandon;
  const reply = await send("odds", action, signal);
  clearTimeout(first);
  if (signal.aborted) return;
  own.abort();
  show(reply);
  chart.ariaBusy = false;
}
