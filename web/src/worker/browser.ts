// The entry of a worker in a browser.

import { openBlob } from './files.js';
import { main } from './main.js';
import { openOpfsStore, openOpfsTemporary } from './opfs.js';
import { startSibling } from './siblings.js';

const tasks: (() => void)[] = [];
const { port1, port2 } = new MessageChannel();
port1.onmessage = () => tasks.shift()?.();

async function count(response: Response, onLoaded: (bytes: number) => void): Promise<void> {
  const reader = response.body?.getReader();
  for (let [loaded, piece] = [0, await reader?.read()]; piece?.value; piece = await reader?.read()) {
    onLoaded((loaded += piece.value.length));
  }
}

async function compile(url: string, onLoaded?: (bytes: number) => void): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const type = response.headers.get('content-type');
  if (type?.startsWith('text/html')) throw new Error('the server answered with an HTML page');
  // Browsers cache compiled code only for the response itself, so a clone is counted.
  const [, module] = await Promise.all([
    onLoaded && count(response.clone(), onLoaded),
    type === 'application/wasm'
      ? WebAssembly.compileStreaming(response)
      : response.arrayBuffer().then((bytes) => WebAssembly.compile(bytes)),
  ]);
  return module;
}

/** The page, or for a sibling the engine's worker, whose port comes with the first message. */
let peer: Pick<MessagePort, 'onmessage' | 'postMessage'> = globalThis as unknown as MessagePort;

main({
  // Browsers move Blobs to the disk when they grow large.
  openSpool: () => ({ keep: (bytes) => openBlob(new Blob([bytes])), close() {} }),
  openStore: openOpfsStore,
  openTemporary: openOpfsTemporary,
  post: (message, transfer) => peer.postMessage(message, { transfer }),
  listen(onMessage) {
    peer.onmessage = (event: MessageEvent<Parameters<typeof onMessage>[0]>) => {
      if (event.ports[0]) peer = Object.assign(event.ports[0], { onmessage: peer.onmessage });
      onMessage(event.data);
    };
  },
  defer(task) {
    tasks.push(task);
    port2.postMessage(0);
  },
  compile,
  startSibling,
});
