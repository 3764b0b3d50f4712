// Stands in for the page's own transport. One Python plays, and a second does what may be slow, so play never waits for it.

import { jsonIn } from "./bundle.js";
import { element } from "./common.js";
import { Python, Trouble } from "./python.js";
import { folder } from "./storage.js";

const { slow: SLOW } = jsonIn("app-settings");
const GIVE_WAY_AFTER = 1000;
const [player, thinker] = [new Python(), new Python()];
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
let current;

const interrupt = (job) => URL.revokeObjectURL(job.whileWanted);

function think(name, body, signal) {
  return new Promise((resolve, reject) => {
    const job = { name, body, signal, resolve, reject };
    signal?.addEventListener("abort", () => {
      interrupt(job);
      reject(new Trouble("It was abandoned."));
    });
    waiting.push(job);
    if (!current) return void workThrough();
    const busy = current;
    setTimeout(() => busy === current && waiting.includes(job) && !signal?.aborted && interrupt(busy), GIVE_WAY_AFTER);
  });
}

async function workThrough() {
  while ((current = waiting.pop())) {
    if (current.signal?.aborted) continue;
    try {
      current.whileWanted = URL.createObjectURL(new Blob());
      await started;
      await thinker.start();
      if (current.signal?.aborted) continue;
      const { reply } = await thinker.ask(current.name, current.body, folder, current.whileWanted);
      reply ? current.resolve(JSON.parse(reply)) : waiting.unshift(current);
    } catch (error) {
      current.reject(error);
    } finally {
      interrupt(current);
    }
  }
}

/** Gives the reply, or one with an `error`, which is HTML with all its text escaped. */
export async function send(name, action, signal) {
  const body = JSON.stringify(action);
  try {
    return await (SLOW.includes(name) ? think(name, body, signal) : inTurn(() => play(name, body)));
  } catch (error) {
    if (!(error instanceof Trouble)) reportError(error);
    return { error: element("p", error.message).innerHTML };
  }
}
