// Does what the page's buttons and forms say in `data-do`, and what follows from a change at the table.

import { $, $$, notify, view } from "./common.js";
import { act, isSecondClick, reply } from "./acting.js";
import { cast, choose, followTurn, picked, whoseTurn } from "./cast.js";
import { copyActions } from "./copying.js";
import { editorActions, saveAll } from "./editor.js";
import { changedValues, complain, forgive, showUnits, valueOf } from "./forms.js";
import { findOdds, rangeOf, stopOdds } from "./odds.js";
import { onChange, poll, seenOf, sync } from "./pieces.js";
import { open, refreshParty, rememberUnits } from "./rules.js";
import { search, showRecent } from "./search.js";
import { filterSheet, openSheet, refreshSheet, saveSheet } from "./sheet.js";
import { tutorialActions } from "./tutorial.js";

const ODDS_AFTER = 250;
const FEWEST_TO_SEARCH = 8;
let typing;
let lastTurn;
let hasIndex = false;

// Following the table

function filterParty() {
  const [cards, text] = [$$("#cards .card"), $("#find-character").value.toLowerCase()];
  $("#find-character").hidden = cards.length < FEWEST_TO_SEARCH && !text;
  for (const card of cards) card.hidden = !card.textContent.toLowerCase().includes(text);
}

function showTurn() {
  if (whoseTurn() === lastTurn) return;
  choose();
  followTurn(lastTurn);
  lastTurn = whoseTurn();
  $(".card[aria-current]")?.scrollIntoView({ block: "nearest" });
}

onChange(async (changed) => {
  const isParty = changed.has("cards") || changed.has("game");
  if ($("#notice.error")) notify("");
  if (changed.has("story")) $("#chronicle").scrollTop = 0;
  if (isParty) filterParty();
  showTurn();
  if (isParty) await refreshSheet();
  if (changed.has("index") || (changed.has("problems") && $(".problems").hidden)) {
    document.title = `${$("h1").textContent} · Houserule`;
    showRecent();
    await open(!hasIndex && Boolean(location.hash));
    hasIndex = true;
  } else if (isParty) refreshParty().then(findOdds);
});

// Buttons and forms

const fileOf = (element) => element.closest("[data-file]")?.dataset.file ?? "";

/** For the card that the button is on, as it was drawn. */
const actFrom = (button, action) => act({ name: fileOf(button), seen: seenOf(button), ...action });

const actions = {
  ...copyActions,
  ...editorActions,
  ...tutorialActions,
  view: (button) => view(button.value),
  close: (button) => button.closest("dialog").close(),
  dismiss: (_, { target }) => target.closest("details") || notify(""),
  find: () => $("#found :is(a, button)")?.click(),
  roll: (button) => act({ do: "roll", name: button.value }),
  odds: findOdds,
  "stop-odds": stopOdds,
  step: (button) => act({ do: "wait", wait: button.dataset.time }),
  wait: (form) => form.elements.time.value.trim() && act({ do: "wait", wait: form.elements.time.value }, form),
  reply: (form, { submitter }) => reply(submitter?.value || valueOf(form.elements.reply)),
  pass: () => reply(""),
  "pass-all": () => reply("", true),
  sheet: (button) => openSheet(fileOf(button), button.dataset.field),
  edit: saveSheet,
  create: (form) => act({ do: "new", values: changedValues(form) }, form),
  copy: (form) => act({ do: "copy", name: fileOf(form), values: changedValues(form) }, form),
  simply: (button) => actFrom(button, { do: button.dataset.action }),
  end: (button) => actFrom(button, { do: "edit", end: [button.dataset.label] }),
  move: (button) => actFrom(button, { do: "move", values: { place: button.dataset.place }, seen: seenOf($("#next")) }),
  async here(box) {
    await act({ do: box.checked ? "back" : "away", name: fileOf(box) });
    box.checked = box.defaultChecked; // If it was saved, this card has been drawn afresh.
  },
  async run(form, { submitter }) {
    if ("unsaved" in form.dataset) {
      const { name } = form.dataset;
      if ("mending" in document.body.dataset) return complain(form, { error: "Mend the problems in the editor first." });
      if (!(await saveAll()) || (form = $("#call"))?.dataset.name !== name) return;
    }
    const values = changedValues(form);
    const named = $$("#cards .card").filter((it) => Object.values(values).flat().includes(it.dataset.file));
    const seen = Object.assign({}, ...[...named, $("[data-turn]"), $("#game .card")].map(seenOf));
    act({ do: "run", name: form.dataset.name, values, seen, ...(submitter?.value && { real_dice: true }) }, form);
  },
  async undo(button) {
    await act({ do: "undo", name: fileOf(button), entry: button.closest(".told").dataset.key });
    if (!button.isConnected) $("#redo button")?.focus();
  },
  async redo(button) {
    await act({ do: "redo", entry: button.dataset.entry });
    if (!button.isConnected) ($("#redo button") ?? $(".told button"))?.focus();
  },
  choose(button) {
    choose(fileOf(button));
    cast();
    view("rules");
    refreshParty().then(findOdds);
  },
  "tick-all"(button) {
    const boxes = $$("input", button.closest("fieldset"));
    const all = boxes.every((it) => it.checked);
    boxes.forEach((it) => (it.checked = !all));
    findOdds();
  },
};

// Listening

document.addEventListener("click", (event) => {
  if (event.target.closest("a, button, [data-do]:not(form)") && isSecondClick(event)) return event.preventDefault();
  const button = event.target.closest("[data-do]:not(form)");
  if (button) actions[button.dataset.do](button, event);
  else if (event.target.closest("a")?.hash === location.hash) open();
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  actions[event.target.dataset.do](event.target, event);
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "search") return search();
  if (target.matches("[data-filter]")) return filterSheet(target.value);
  if (target.id === "find-character") return filterParty();
  forgive(target);
  if (target.closest("#top") && $("#notice.error")) notify("");
  if (target.matches(".adder") && target.value) {
    const list = target.previousElementSibling;
    list.value = [list.value.replace(/^\[|\]$/g, "").trim(), target.value].filter(Boolean).join(", ");
    target.value = "";
  }
  if (target.matches("#asking [name^=across]")) rangeOf(target).value = target.selectedOptions[0].dataset.example ?? "";
  if (target.matches("#call [data-kind=character]")) picked(target);
  if (target.matches("#call [data-kind=character]") && $("#call [data-kind=condition]")) refreshParty().then(findOdds);
  showUnits(target.form ?? target);
  if (target.closest("#call")) rememberUnits($("#call"));
  if (target.closest("#rule")) {
    clearTimeout(typing);
    typing = setTimeout(findOdds, ODDS_AFTER);
  }
});

// A field that is needed may be folded away.
document.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("input:not([type=checkbox]), textarea");
  if (target.id === "text" && !(event.ctrlKey || event.metaKey)) return;
  if (key === "Enter" && event.repeat) return event.preventDefault(); // Held down, it would open a rule and run it.
  if (key === "Enter" && target.matches("[data-filter]")) {
    const input = $("#sheet .group:not([hidden]) .row:not([hidden]) :is(input, select)");
    input?.focus();
    input?.select?.();
    return event.preventDefault();
  }
  if (key === "Enter" && target.matches("#question select")) {
    target.form.requestSubmit();
    return event.preventDefault();
  }
  if ($("dialog[open]")) return;
  const isN = event.altKey ? event.code === "KeyN" : key.toLowerCase() === "n" && !isTyping && !target.matches("select");
  if (isN && !event.ctrlKey && !event.metaKey) {
    if (!event.repeat) $("#next")?.click();
  } else if ((key === "/" && !isTyping) || (key === "k" && (event.ctrlKey || event.metaKey))) {
    view("rules");
    $("#search").focus();
    $("#search").select();
  } else if (["ArrowDown", "ArrowUp"].includes(key) && target.matches("#search, #found *")) {
    const stops = [$("#search"), ...$$("#found :is(a, button)")];
    stops[stops.indexOf(target) + (key === "ArrowDown" ? 1 : -1)]?.focus();
  } else if (key === "Enter" && target.matches("#call select")) $("#call").requestSubmit();
  else return;
  event.preventDefault();
});

addEventListener("hashchange", () => open());
document.addEventListener("visibilitychange", sync);
view("party");
poll();
