// The editor's questions, one at a time. Typing never waits for them, and a newer one takes the place of one that waits.

import { send } from "./transport.js";

/** What the GM has asked for comes before these, and these in this order. */
const BACKGROUND = ["complete", "analyse", "explain"];
const waiting = new Map();
let isAsking = false;

/** `question` gives the action when its turn comes, or nothing to drop it. The reply has that as `asked`, or is null. */
export function ask(name, question) {
  return new Promise((resolve) => {
    const key = BACKGROUND.includes(name) ? name : Symbol();
    waiting.get(key)?.resolve(null);
    waiting.set(key, { name, question, resolve });
    if (!isAsking) work();
  });
}

async function work() {
  isAsking = true;
  while (waiting.size) {
    const [key] = [...waiting.keys()].sort((a, b) => BACKGROUND.indexOf(a) - BACKGROUND.indexOf(b));
    const { name, question, resolve } = waiting.get(key);
    waiting.delete(key);
    const asked = question();
    resolve(asked ? { ...(await send(name, asked)), asked } : null);
  }
  isAsking = false;
}
