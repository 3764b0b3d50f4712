// The file's one inline script. It makes modules of the scripts that the file holds, and starts the page.

globalThis.asItWasSent = document.documentElement.cloneNode(true);

const sources = JSON.parse(document.getElementById("app-scripts").textContent);
const addresses = {};

function addressOf(name) {
  const linked = () => sources[name].replace(/"\.\/([\w-]+\.js)"/g, (_, it) => `"${addressOf(it)}"`);
  return (addresses[name] ??= URL.createObjectURL(new Blob([linked()], { type: "text/javascript" })));
}

// The transport goes first, as it starts Python, which takes longest.
await import(addressOf("transport.js"));
import(addressOf("page.js"));
import(addressOf("files.js"));
