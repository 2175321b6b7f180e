// The entry of a worker in a browser.

import { startWorker } from '../browser-worker.js';
import { main } from './main.js';

const tasks: (() => void)[] = [];
const { port1, port2 } = new MessageChannel();
port1.onmessage = () => tasks.shift()?.();

async function compile(url: string): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const type = response.headers.get('content-type');
  if (type === 'application/wasm') return WebAssembly.compileStreaming(response);
  if (type?.startsWith('text/html')) throw new Error('the server answered with an HTML page');
  return WebAssembly.compile(await response.arrayBuffer());
}

main({
  post: (message, transfer) => postMessage(message, { transfer }),
  listen: (onMessage) => (onmessage = (event: MessageEvent<Parameters<typeof onMessage>[0]>) => onMessage(event.data)),
  defer(task) {
    tasks.push(task);
    port2.postMessage(0);
  },
  compile,
  startSibling: () => startWorker(new URL(import.meta.url)),
});
