// A rule's form, which keeps what was typed into it.

import { $, $$, memory, parsed, view } from "./common.js";
import { cast, castAnyone, followTurn, whoseTurn } from "./cast.js";
import { draftsInView } from "./drafts.js";
import { changedValues, fill, setValue, valueOf } from "./forms.js";
import { findOdds, forgetOdds } from "./odds.js";
import { search, showRecent, wanted } from "./search.js";
import { send } from "./transport.js";

const typedBefore = new Map();
let opening = 0;
let refreshing = 0;

const unitsOf = (form) => $$(".unit", form).map((it) => [`${form.dataset.name} ${it.previousElementSibling.name}`, it]);

/** The units that are chosen outlast the page. */
export function rememberUnits(form) {
  const chosen = unitsOf(form).map(([key, unit]) => [key, unit.value]);
  if (chosen.length) memory.set("units", [...new Map([...memory.get("units"), ...chosen])]);
}

function restoreUnits(form) {
  const known = new Map(memory.get("units"));
  for (const [key, unit] of unitsOf(form)) setValue(unit, known.get(key));
}

function remember() {
  if (!$("#call")) return;
  const asking = Object.fromEntries($$("#asking [name]").map((it) => [it.name, valueOf(it)]));
  typedBefore.set($("#call").dataset.name, { values: changedValues($("#call")), asking, turn: whoseTurn() });
}

/** Shows the rule in the address, with what was last typed into it. A `fresh` one is for whoever is chosen. */
export async function open(fresh = true) {
  const [name, turn] = [wanted(), ++opening];
  const reply = name ? await send("rule", { name, drafts: draftsInView() }) : { html: "" };
  if (turn !== opening) return;
  remember();
  const before = typedBefore.get(name) ?? { values: {}, asking: {} };
  const chart = !fresh && $("#call")?.dataset.name === name && $("#chart");
  const focused = !fresh && document.activeElement.closest("#rule [name]")?.name;
  $("#rule").innerHTML = reply.html ?? `<div class="error">${reply.error}</div><a href="#">All rules</a>`;
  if (fresh) $("#search").value = "";
  search();
  forgetOdds();
  if (fresh && name) view("rules");
  if (!$("#call")) return;
  if (chart) $("#chart").replaceWith(chart); // The last odds stay in sight until the next are found.
  if (focused) $(`#rule [name="${CSS.escape(focused)}"]`)?.focus();
  restoreUnits($("#call"));
  fill($("#call"), before.values);
  followTurn(before.turn);
  fill($("#asking"), before.asking);
  $("#asking details").open = $$("#asking details [name]").some((it) => !["", "no"].includes(valueOf(it)));
  const more = $("#call .more");
  if (more) more.open = Object.keys(changedValues(more)).length > 0;
  if (fresh) {
    showRecent(name);
    $("#rules").scrollTop = 0;
    cast();
    ($("#call :invalid:not(fieldset)") ?? $("#call .primary")).focus();
  }
  if (!$("#editor").hidden) castAnyone();
  if ($("#call [data-kind=condition]")) await refreshParty(before.values);
  findOdds();
}

/** The form's lists of characters and conditions, as the party now is. */
export async function refreshParty(earlier = {}) {
  const form = $("#call");
  const places = "[data-kind^=character], [data-kind=condition]";
  if (!form || !$(places, form)) return;
  const turn = ++refreshing; // Replies may come out of order.
  const reply = await send("rule", { name: form.dataset.name, values: changedValues(form), drafts: draftsInView() });
  if (turn !== refreshing || !form.isConnected || reply.error) return;
  for (const fresh of $$(places, parsed(reply.html))) {
    const control = $(`[name="${CSS.escape(fresh.name)}"]`, form);
    if (!control || control.innerHTML === fresh.innerHTML) continue;
    // A number may now mean another condition, so that is chosen again.
    const value = fresh.dataset.kind === "condition" ? earlier[fresh.name] : valueOf(control);
    control.replaceChildren(...fresh.childNodes);
    if (control.options) control.selectedIndex = 0;
    fill(form, { [fresh.name]: value });
  }
}
