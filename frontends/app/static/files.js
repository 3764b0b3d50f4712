// The bar that says where the game is kept, and the Files dialog.

import { fromBase64, jsonIn } from "./bundle.js";
import { $, download, element, fileName, memory } from "./common.js";
import { sync } from "./pieces.js";
import { filesOf, folder, forget, otherGames } from "./storage.js";
import { send } from "./transport.js";

const { game: GAME } = jsonIn("app-settings");
const MOST_BYTES = 50_000_000;
const dialog = $("#app-files");
const { journal, chosen } = $("form", dialog).elements;

const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
const isShown = (path) => /\.(toml|rules)$/i.test(path);

function say(html, isError = false) {
  Object.assign($("#app-said"), { innerHTML: html, className: isError ? "error" : "" });
}

/** Gives the reply, unless it is a refusal. */
async function ask(name, action) {
  say("Working…");
  const reply = await send(name, action);
  say(reply.error ?? reply.notice ?? "", Boolean(reply.error));
  await sync();
  return reply.error ? undefined : reply;
}

const inBase64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
    reader.onload = () => resolve(reader.result.slice(reader.result.indexOf(",") + 1));
    reader.readAsDataURL(new Blob([blob]));
  });

/** Each file is a name and a blob. */
async function take(given) {
  if (given.reduce((sum, [, it]) => sum + it.size, 0) > MOST_BYTES) return say(`That is over the limit of ${MOST_BYTES / 1e6} MB.`, true);
  const files = await Promise.all(given.map(async ([name, it]) => [name, await inBase64(it)]));
  const { replaces } = (await ask("take", { files, replacing: false })) ?? {};
  if (replaces && confirm(`This replaces ${replaces}, and can’t be undone. Go on?`)) await ask("take", { files, replacing: true });
}

// The lists

function row(text, buttons) {
  const item = element("li", "");
  item.append(element("span", text));
  for (const [label, onclick] of Object.entries(buttons).filter(([, it]) => it)) {
    item.append(Object.assign(element("button", label, "small"), { type: "button", onclick, ariaLabel: `${label}: ${text}` }));
  }
  return item;
}

const fileRow = ([path, content]) =>
  row(path.slice(GAME.length + 1), {
    "Play by it": /\.rules$/i.test(path) && (() => ask("play_by", { path })),
    Download: () => download(nameOf(path), content),
    Remove: () => confirm(`Remove ${nameOf(path)}? This can’t be undone.`) && ask("remove", { path }),
  });

async function takeFrom(id, ending) {
  const files = [...(await filesOf(id))].filter(([path]) => path.toLowerCase().endsWith(ending));
  files.length ? await take(files.map(([path, it]) => [nameOf(path), new Blob([it])])) : say("It has none.");
}

const gameRow = ({ id, title, time }) =>
  row(`${title}, last played ${time.toLocaleString()}`, {
    "Take its sheets": () => takeFrom(id, ".toml"),
    "Take its rules": () => takeFrom(id, ".rules"),
    Delete: () => confirm(`Delete the sheets and rules of ${title} from this browser? This can’t be undone.`) && forget(id).then(showLists),
  });

async function showLists() {
  const files = [...(folder.files ?? [])].filter(([path]) => isShown(path)).sort(([one], [other]) => one.localeCompare(other));
  $("#app-list").replaceChildren(...files.map(fileRow));
  const others = await otherGames();
  $("#app-others").hidden = !others.length;
  $("#app-others ul").replaceChildren(...others.map(gameRow));
}

function showWhere() {
  $("#app-where").textContent = folder.isKept
    ? "Your sheets and rules are kept in this browser, not in the file."
    : "This browser won’t keep your sheets and rules. They are lost when this tab closes, so save a copy.";
  $("#app-bar").classList.toggle("unkept", !folder.isKept);
  if (dialog.open) showLists();
}

// The buttons

const actions = {
  async download() {
    const made = await ask("download", { journal: journal.checked });
    if (made) download(fileName("zip"), fromBase64(made.zip));
  },
  choose: () => chosen.click(),
  async restart() {
    if (!confirm("Go back to the sheets and rules that the file came with? What you have played and written here is deleted.")) return;
    await forget().catch(() => {}); // Then there is nothing in it.
    memory.set("drafts", []);
    location.reload();
  },
};

dialog.addEventListener("click", async ({ target }) => {
  if (!target.dataset.files) return;
  target.disabled = true;
  await Promise.resolve(actions[target.dataset.files]()).finally(() => (target.disabled = false));
});

chosen.addEventListener("change", () => take([...chosen.files].map((it) => [it.name, it])).finally(() => (chosen.value = "")));

$("#app-open").addEventListener("click", () => {
  say("");
  dialog.showModal();
  showLists();
});

addEventListener("beforeunload", (event) => folder.isKept || !folder.version || event.preventDefault());
folder.addEventListener("change", showWhere);
showWhere();
