// Python in a worker.

import { jsonIn, textIn } from "./bundle.js";

const { runtime: pinned, game: GAME, cache } = jsonIn("app-settings");

/** Its message is for the user. */
export class Trouble extends Error {}

async function download(name, integrity) {
  for (const address of pinned.addresses) {
    const options = { integrity, credentials: "omit", referrerPolicy: "no-referrer" };
    const content = await fetch(address + name, options).then((it) => it.arrayBuffer()).catch(() => null);
    if (content) return [name, content];
  }
  throw new Trouble(
    `This game needs Python for the browser (Pyodide ${pinned.version}, about 6 MB) from ${new URL(pinned.addresses[0]).host}, ` +
      `and couldn’t get a sound copy of ${name}. Connect to the internet, and reload. For a table with no internet, ` +
      "ask for a copy that was exported with --runtime. You can still download your sheets and rules under Files.",
  );
}

/** A bundle, or else its files. */
const runtime = textIn("app-runtime") ?? Promise.all(Object.entries(pinned.hashes).map((it) => download(...it)));

/** Ask it one thing at a time. After a failure, the next request starts it afresh. */
export class Python {
  #worker;
  #started;
  #version;

  /** One that `pauses` can be interrupted. That takes a browser with stack switching. */
  constructor({ pauses }) {
    this.pauses = pauses && "Suspending" in WebAssembly;
  }

  start() {
    return (this.#started ??= this.#start());
  }

  async #start() {
    const scripts = jsonIn("app-scripts");
    const source = [scripts["bundle.js"].replaceAll(/^export /gm, ""), scripts["worker.js"]];
    this.#worker = new Worker(URL.createObjectURL(new Blob(source, { type: "text/javascript" })));
    const bundles = ["app-program", "app-contents"].map(textIn);
    await this.#post({ runtime: await runtime, bundles, game: GAME, cache, pauses: this.pauses });
  }

  async #post(message) {
    const answer = await new Promise((resolve) => {
      this.#worker.onmessage = ({ data }) => resolve(data);
      this.#worker.onerror = ({ message = "The browser wouldn’t start it." }) => resolve({ failure: message });
      this.#worker.postMessage(message);
    });
    if (!answer.failure) return answer;
    console.error(answer.failure);
    const cause = answer.failure.trim().split("\n").pop();
    if (message.runtime) throw new Trouble(`Python can’t start in this browser. Try the latest Chrome, Edge or Firefox. ${cause}`);
    this.end();
    throw new Trouble(`Houserule failed, and nothing was changed. The browser’s console has the details. ${cause}`);
  }

  /** Gives the `reply` as JSON, or none if it was abandoned; and the game's `files`, if they have changed. */
  async ask(name, body, folder) {
    await this.start();
    const files = folder.version === this.#version ? undefined : folder.files;
    this.#version = folder.version;
    const answer = await this.#post({ name, body, files });
    if (answer.files) this.#version = undefined; // Until they are kept, they are no version.
    return answer;
  }

  /** Asks it to stop what it is doing, at its next pause. */
  interrupt() {
    this.#worker?.postMessage({ abandon: true });
  }

  /** Stops it for certain. Starting again takes seconds. */
  end() {
    this.#worker.terminate();
    this.#worker.onmessage({ data: {} });
    this.#started = this.#version = undefined;
  }
}
