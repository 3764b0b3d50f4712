// Reads what `bundle.py` wrote into the file. The worker has a copy of this script, so it imports nothing.

/** The first way is much the quicker, but only browsers since 2025 have it. */
export const fromBase64 = (text) => Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (it) => it.charCodeAt(0));

/** Its files, by path. */
export async function unbundled(text) {
  const stream = new Response(fromBase64(text)).body.pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = bytes.indexOf(10);
  const index = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at++)));
  return new Map(index.map(([path, size]) => [path, bytes.slice(at, (at += size))]));
}

export const textIn = (id) => document.getElementById(id)?.textContent;
export const jsonIn = (id) => JSON.parse(textIn(id));
