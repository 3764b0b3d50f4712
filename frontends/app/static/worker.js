// Runs in a worker: starts Python, and takes requests to `worker.py`, with the game's files going to and fro.

const PAUSE_EVERY = 50;
let python, houserule, root;
let canPause, isAbandoned, lastPause;
let known = new Map();
const folders = new Set();

async function start({ runtime, bundles, game, cache, pauses }) {
  const checked = typeof runtime === "string" ? await unbundled(runtime) : new Map(runtime);
  // Pyodide asks for its files by address. It gets those that were checked, and can reach nothing else.
  const headers = { "Content-Type": "application/wasm" };
  self.fetch = async (address) => new Response(checked.get(String(address).split("/").pop()), { headers });
  self.importScripts = undefined; // Pyodide refuses a worker that has it, and a page from `file:` may have no other kind.
  const load = (name) => import(URL.createObjectURL(new Blob([checked.get(name)], { type: "text/javascript" })));
  const modules = Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(load));
  const unpacked = Promise.all(bundles.map(unbundled));
  const [{ loadPyodide }, { default: createPyodideModule }] = await modules;
  async function fsInit(FS) {
    // The game's own come with each request, as the browser has them by then.
    for (const files of await unpacked) files.forEach((content, path) => path.startsWith(`${game}/`) || write(FS, path, content));
  }
  const env = { PYTHONNODEBUGRANGES: "1", XDG_CACHE_HOME: cache, PAUSES: (canPause = pauses) ? "yes" : "" };
  python = await loadPyodide({ indexURL: "file:///", createPyodideModule, fsInit, env });
  python.FS.mkdirTree((root = game));
  houserule = python.pyimport("houserule.frontends.app.worker");
}

function write(FS, path, content) {
  const folder = path.slice(0, path.lastIndexOf("/"));
  if (!folders.has(folder)) FS.mkdirTree(folder); // Which is slow.
  folders.add(folder);
  FS.writeFile(path, content);
}

function filesIn(folder) {
  const { FS } = python;
  const paths = FS.readdir(folder).filter((it) => ![".", ".."].includes(it)).map((it) => `${folder}/${it}`);
  return paths.flatMap((it) => (FS.isDir(FS.stat(it).mode) ? filesIn(it) : [[it, FS.readFile(it)]]));
}

const isSame = (one, other) => one.length === other?.length && indexedDB.cmp(one, other) === 0;

function take(files) {
  for (const path of known.keys()) if (!files.has(path)) python.FS.unlink(path);
  for (const [path, content] of files) if (!isSame(content, known.get(path))) write(python.FS, path, content);
  known = files;
}

/** All of them, if any has changed. */
function changedFiles() {
  const now = new Map(filesIn(root));
  if (now.size === known.size && [...now].every(([path, it]) => isSame(it, known.get(path)))) return;
  return (known = now);
}

/** No message can arrive while Python works, so it pauses now and then. */
function pauseIfDue() {
  if (!canPause || performance.now() - lastPause < PAUSE_EVERY) return;
  lastPause = performance.now();
  return new Promise((resolve) => setTimeout(() => resolve(isAbandoned)));
}

async function answer({ name, body, files }) {
  if (files) take(files);
  [isAbandoned, lastPause] = [false, performance.now()];
  const reply = canPause ? await houserule.answer.callPromising(name, body, pauseIfDue) : houserule.answer(name, body, pauseIfDue);
  return { reply, files: changedFiles() };
}

onmessage = async ({ data }) => {
  if (data.abandon) return void (isAbandoned = true);
  try {
    postMessage(data.runtime ? ((await start(data)) ?? {}) : await answer(data));
  } catch (error) {
    postMessage({ failure: String(error?.message ?? error) });
  }
};
