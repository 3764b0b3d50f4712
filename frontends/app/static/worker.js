// Runs in a worker: starts Python, and takes requests to `worker.py`, with the game's files going to and fro.

const PAUSE_EVERY = 50;
let python, houserule, root;
let canPause, isAbandoned, lastPause;
let known = new Map();

async function start({ runtime, files, game, cache, pauses }) {
  // Pyodide asks for its files by address. It gets those that the page has checked, and can reach nothing else.
  const type = (name) => (name.endsWith(".wasm") ? "application/wasm" : "text/javascript");
  const blob = (name) => new Blob([runtime.get(name)], { type: type(name) });
  self.fetch = async (address) => new Response(blob(String(address).split("/").pop()));
  self.importScripts = undefined; // Pyodide refuses a worker that has it, and a page from `file:` may have no other kind.
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(
    ["pyodide.mjs", "pyodide.asm.mjs"].map((name) => import(URL.createObjectURL(blob(name)))),
  );
  const fsInit = (FS) => files.forEach((content, path) => write(FS, path, content));
  const env = { XDG_CACHE_HOME: cache, PAUSES: (canPause = pauses) ? "yes" : "" };
  python = await loadPyodide({ indexURL: "file:///", createPyodideModule, fsInit, env });
  python.FS.mkdirTree((root = game));
  houserule = python.pyimport("houserule.frontends.app.worker");
}

function write(FS, path, content) {
  FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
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
