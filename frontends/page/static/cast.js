// Who a rule's form is for: whoever was picked, or whoever's turn it is.

import { $, $$ } from "./common.js";
import { setValue } from "./forms.js";

const STAND_IN = "-";
const ACTED_UPON = /victim|target|patient/;
const places = () => $$("#call [data-kind=character]");
const guessed = new WeakSet();
const chosenFile = () => $(".card:has([aria-pressed=true])")?.dataset.file;

export const whoseTurn = () => $("[data-turn]")?.dataset.turn;

export function choose(file) {
  $$("#cards .name").forEach((it) => (it.ariaPressed = it.closest(".card").dataset.file === file));
}

/** Takes someone out of every place in the form but their `own`, so that they are never their own target by oversight. */
function keepApart(file, own) {
  if (!file || file === STAND_IN) return;
  for (const place of places()) if (place !== own && place.value === file) place.value = "";
  if (own) $$("#call [data-kind=characters] :checked").forEach((it) => (it.checked = it.value !== file));
}

function put(file, place) {
  if (place) setValue(place, file);
  keepApart(file, place);
}

/**
 * A book doesn't say which character of a rule is the one who acts. If it needs several, the first whose name doesn't
 * say otherwise is a fair guess, and the GM still has to fill in another.
 * If it needs one, that may well be a victim, so nothing is guessed.
 */
function likelyActor() {
  const needed = $$("#call [data-kind=character][required], #call [data-kind=characters]");
  return needed.length > 1 ? needed.find((it) => it.options && !ACTED_UPON.test(it.name)) : undefined;
}

function guess(place) {
  put(whoseTurn(), place);
  if (place) guessed.add(place);
}

/** The GM has picked someone. To put one character in two places, they pick the first place and then the other. */
export function picked(place) {
  const [first] = places();
  guessed.delete(place);
  if (place === first || (guessed.has(first) && first.value === place.value)) keepApart(place.value, place);
  if (place === first) choose(whoseTurn() ? undefined : place.value);
}

/** Puts whoever is chosen in the form's first place. */
export function cast() {
  const [first] = places();
  if (first && chosenFile()) put(chosenFile(), first);
  else if (first && !first.value && !$("#cards .card")) setValue(first, STAND_IN);
}

/** So that a rule that is being written has odds before anyone is picked. It is not remembered as a choice. */
export function castAnyone() {
  for (const place of places()) if (place.required && !place.value) setValue(place, (place.dataset.start = STAND_IN));
}

/** The new actor takes the place of the one `before`. They never displace anyone else whom the GM has picked. */
export function followTurn(before) {
  if (!whoseTurn() || whoseTurn() === before) return;
  const likely = likelyActor();
  const isFree = likely && ["", whoseTurn()].includes(likely.value);
  const own = places().find((it) => before && it.value === before && !ACTED_UPON.test(it.name));
  guess(own ?? (isFree ? likely : undefined));
}
