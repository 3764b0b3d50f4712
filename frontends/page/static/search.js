// Finding a rule by a few words.

import { $, $$, element, memory } from "./common.js";

const MOST_FOUND = 30;
const MOST_RECENT = 8;
const DICE = /^\d*d(\d|f\b|%)/i;
const indexed = new WeakMap();

/** The rule in the address. */
export const wanted = () => decodeURIComponent(location.hash.slice(1));

/** The same for `fall`, `falls` and `falling`, for `hit` and `hitting`, and for `injure` and `injuries`. */
const stem = (word) => word.replace(/(?<=.{3})(ings?|ie[sd]|e[sd]|(?<!s)s|e|y)$/, "").replace(/(?<=..)(.)\1$/, "$1");
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** A rule's words and their stems, with what a match among them is worth. */
function sources(link) {
  if (!indexed.has(link)) {
    const chapter = link.closest(".chapter")?.firstElementChild.textContent ?? "";
    const texts = [[link.textContent, 9], [link.title, 3], [link.dataset.words, 2], [chapter, 1]];
    indexed.set(link, texts.map(([text, worth]) => ({ words: wordsOf(text), stems: wordsOf(text).map(stem), worth })));
  }
  return indexed.get(link);
}

/** First come public rules that are named, or have every word. Then more and better matches count; with none it is 0. */
function score(link, sought) {
  const fit = ({ words, stems, worth }, word) =>
    worth * (stems.includes(stem(word)) ? 1 : words.some((it) => it.startsWith(word)) ? 0.8 : word[2] && words.some((it) => it.includes(word)) ? 0.3 : 0);
  const points = sought.map((word) => Math.max(...sources(link).map((it) => fit(it, word)))).filter(Boolean);
  if (!points.length) return 0;
  const name = sources(link)[0];
  const isNamed = name.words.join() === sought.join();
  const isInner = "inner" in link.dataset && !(isNamed && link.matches(".constant"));
  const nearness = isNamed ? 130 : name.stems.every((it) => sought.map(stem).includes(it)) ? 120 : 0;
  const standing = isInner ? 0 : nearness || points.length === sought.length ? 1e4 : 50;
  return standing + 100 * points.length + points.reduce((a, b) => a + b) + nearness - link.textContent.length / 1000;
}

export function search() {
  const text = $("#search").value.trim();
  const words = wordsOf(text);
  const scored = text ? $$("#index a").map((link) => [score(link, words), link]) : [];
  const links = scored.filter(([points]) => points > 0).sort((a, b) => b[0] - a[0]).slice(0, MOST_FOUND);
  const rows = links.map(([, link]) => {
    const row = link.cloneNode();
    row.append(element("b", link.textContent), element("span", link.title.replaceAll("`", ""), "muted"));
    return row;
  });
  if (DICE.test(text)) {
    rows.unshift(Object.assign(element("button", `Roll ${text}`), { value: text }));
    rows[0].dataset.do = "roll";
  }
  $("#found").replaceChildren(...(rows.length ? rows : [element("p", "Nothing in the book matches.", "muted")]));
  $("#found").hidden = !text;
  $("#index").hidden = Boolean(text || wanted());
  $("#rule").hidden = Boolean(text) || !wanted();
}

export function showRecent(name) {
  if (name) memory.set("recent", [...new Set([name, ...memory.get("recent")])].slice(0, MOST_RECENT));
  const links = memory.get("recent").map((it) => $(`#index [data-name="${CSS.escape(it)}"]`)?.cloneNode(true));
  $("#recent").replaceChildren(...links.filter(Boolean));
}
