// Reads what `bundle.py` wrote into the file.

/** The first way is much the quicker, but only browsers since 2025 have it. */
export const fromBase64 = (text) => Uint8Array.fromBase64?.(text) ?? fetch(`data:;base64,${text}`).then((it) => it.arrayBuffer());

/** The files in the element with that id, by path. */
export async function unbundle(id) {
  const body = new Blob([await fromBase64(document.getElementById(id).textContent)]).stream();
  const bytes = new Uint8Array(await new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
  let at = bytes.indexOf(10);
  const index = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at++)));
  return new Map(index.map(([path, size]) => [path, bytes.slice(at, (at += size))]));
}

export const jsonIn = (id) => JSON.parse(document.getElementById(id).textContent);
