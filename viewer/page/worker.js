// Starts the kernel in a web worker, and hands it the page's requests. The export puts the other two files here.

const scope = /** @type {any} */ (globalThis);

/** @type {Promise<(request: object, port: MessagePort) => void>} */
const ready = new Promise((resolve) => {
  scope.onKernelReady = resolve;
});
scope.onmessage = async (/** @type {MessageEvent} */ { data, ports }) => (await ready)(data, ports[0]);

async function download() {
  const response = await fetch("kernel.wasm.gz");
  if (!response.ok) throw new Error(`the host answers ${response.status} for page/kernel.wasm.gz`);
  const bytes = await response.arrayBuffer();
  const isPacked = new Uint8Array(bytes)[0] === 0x1f; // some hosts have the browser unpack it
  if (!isPacked) return bytes;
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

async function run() {
  scope.importScripts("wasm_exec.js");
  const go = new scope.Go();
  await go.run((await WebAssembly.instantiate(await download(), go.importObject)).instance);
  throw new Error("it may have run out of memory");
}

run().catch((error) => scope.postMessage(error.message));
