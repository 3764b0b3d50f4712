// The game's files, kept in the browser's own database. Every tab with this game open has the same ones.

import { jsonIn, textIn, unbundled } from "./bundle.js";

const { game: GAME } = jsonIn("app-settings");
const { id, title } = jsonIn("app-about");
document.body.dataset.game = id;

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

async function connect() {
  const opening = indexedDB.open("houserule", 1);
  opening.onupgradeneeded = () => ["labels", "files"].forEach((it) => opening.result.createObjectStore(it));
  return finished(opening);
}

const database = connect();
database.catch(() => {}); // Whoever uses it is told.

/** `work` gets the two stores. Each game has in one a small label, with its version, and in the other its files. */
async function transaction(mode, work) {
  const whole = (await database).transaction(["labels", "files"], mode, { durability: "strict" });
  const [result] = await Promise.all([work(whole.objectStore("labels"), whole.objectStore("files")), finished(whole)]);
  return result;
}

const asSent = async () => new Map([...(await unbundled(textIn("app-contents")))].filter(([path]) => path.startsWith(`${GAME}/`)));
const newVersion = () => crypto.getRandomValues(new Uint32Array(2)).join();

class Folder extends EventTarget {
  /** The version is "" while the files are as they were sent. */
  version;
  files;
  /** False while the latest files are in memory alone. */
  isKept = true;
  #keptVersion;

  /** Takes up what another tab has saved. */
  async refresh() {
    const kept = await transaction("readonly", async (labels, files) => {
      const version = (await finished(labels.get(id)))?.version ?? "";
      return version === this.#keptVersion ? undefined : { version, files: await finished(files.get(id)) };
    }).catch(() => void this.#become({ isKept: false }));
    if (this.files && (!kept || !this.isKept)) return;
    this.#keptVersion = kept?.version ?? "";
    this.#become({ version: this.#keptVersion, files: kept?.files ?? (await asSent()) });
  }

  /** Gives false, and changes nothing, if another tab has saved since the last `refresh`. */
  async keep(files) {
    const version = newVersion();
    const outcome = await transaction("readwrite", async (labels, store) => {
      if (((await finished(labels.get(id)))?.version ?? "") !== this.#keptVersion) return "overtaken";
      labels.put({ id, version, title: document.querySelector("h1")?.textContent ?? title, time: new Date() }, id);
      store.put(files, id);
      return "kept";
    }).catch(() => "refused");
    if (outcome === "overtaken" && this.isKept) return false;
    if (outcome === "kept") this.#keptVersion = version;
    this.#become({ version, files, isKept: outcome === "kept" });
    return true;
  }

  #become(state) {
    if (Object.entries(state).every(([key, value]) => this[key] === value)) return;
    Object.assign(this, state).dispatchEvent(new Event("change"));
  }
}

export const folder = new Folder();

/** The labels of those that other files have kept here, such as an earlier export of this one. */
export const otherGames = () =>
  transaction("readonly", async (labels) => (await finished(labels.getAll())).filter((it) => it.id !== id)).catch(() => []);

export const filesOf = (game) => transaction("readonly", (_, files) => finished(files.get(game)));

export const forget = (game = id) => transaction("readwrite", (...stores) => stores.forEach((it) => it.delete(game)));
