// Stands in for the page's own transport. One Python plays, and a second does what may be slow, so play never waits for it.

import { jsonIn } from "./bundle.js";
import { $, element } from "./common.js";
import { Python, Trouble } from "./python.js";
import { folder } from "./storage.js";

const { slow: SLOW } = jsonIn("app-settings");
const [GIVE_WAY_AFTER, END_AFTER] = [1000, 3000];
const [player, thinker] = [new Python({ pauses: false }), new Python({ pauses: true })];
const started = player.start().finally(() => delete document.body.dataset.starting);
started.catch(() => {}); // Each request is told.

// Play

let turn = Promise.resolve();
let lastState;
let hasShown = false;

const inTurn = (work) => (turn = turn.then(work, work));

async function play(name, body) {
  await folder.refresh();
  const isFirst = name === "state" && !hasShown;
  hasShown ||= isFirst;
  if (isFirst && !folder.version) return jsonIn("app-about").state; // As it was at export, while Python starts.
  const question = `${name} ${folder.version} ${body}`;
  if (question === lastState?.question) return JSON.parse(lastState.reply);
  const { reply, files } = await player.ask(name, body, folder);
  lastState = name === "state" ? { question, reply } : undefined;
  if (files && !(await folder.keep(files))) {
    throw new Trouble("Another tab has just changed this game, so nothing was done. Look, and try again.");
  }
  return JSON.parse(reply);
}

// What may be slow. The latest request goes first: any that is under way gives way to it, and is begun again after.

const waiting = [];
let isWorking = false;
/** The request that Python is working on. */
let current;

function think(name, body, signal) {
  return new Promise((resolve, reject) => {
    const job = { name, body, signal, resolve, reject };
    signal?.addEventListener("abort", () => {
      reject(new Trouble("It was abandoned."));
      if (job !== current) return;
      thinker.interrupt();
      if (!thinker.pauses) setTimeout(() => job === current && thinker.end(), END_AFTER);
    });
    waiting.push(job);
    const busy = current;
    if (busy) setTimeout(() => busy === current && waiting.includes(job) && !signal?.aborted && thinker.interrupt(), GIVE_WAY_AFTER);
    if (!isWorking) workThrough();
  });
}

async function workThrough() {
  isWorking = true;
  while (waiting.length) {
    try {
      await started.then(() => thinker.start());
      if ((current = waiting.pop()).signal?.aborted) continue;
      const { reply } = await thinker.ask(current.name, current.body, folder);
      reply ? current.resolve(JSON.parse(reply)) : waiting.unshift(current);
    } catch (error) {
      (current ?? waiting.pop()).reject(error);
    } finally {
      current = undefined;
    }
  }
  isWorking = false;
}

/** This file, with other contents. */
function pageWith({ title, about, bundle }) {
  const page = asItWasSent.cloneNode(true);
  $("#app-contents", page).textContent = bundle;
  $("#app-about", page).textContent = about.replaceAll("<", "\\u003c");
  $("title", page).textContent = `${title} · Houserule`;
  $("#app-starting b", page).textContent = title;
  return `\uFEFF<!doctype html>\n${page.outerHTML}`;
}

/** Gives the reply, or one with an `error`, which is HTML with all its text escaped. */
export async function send(name, action, signal) {
  const body = JSON.stringify(action);
  try {
    const reply = await (SLOW.includes(name) ? think(name, body, signal) : inTurn(() => play(name, body)));
    return reply.bundle ? { page: pageWith(reply) } : reply;
  } catch (error) {
    if (!(error instanceof Trouble)) reportError(error);
    return { error: element("p", error.message).innerHTML };
  }
}
