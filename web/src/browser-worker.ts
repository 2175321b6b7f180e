// Starts a worker in a browser.

import type { WorkerHandle } from './protocol.js';

export function startWorker<Sent, Received>(url: URL): WorkerHandle<Sent, Received> {
  // A worker's script must have the page's origin. A strict CSP blocks blobs, so one is used only where it has not.
  const shim =
    url.origin === location.origin
      ? undefined
      : URL.createObjectURL(new Blob([`import ${JSON.stringify(url.href)};`], { type: 'text/javascript' }));
  const worker = new Worker(shim ?? url, { type: 'module', name: 'headrace' });
  return {
    post: (message, transfer = []) => worker.postMessage(message, transfer),
    listen(onMessage, onError) {
      worker.onmessage = (event: MessageEvent<Received>) => onMessage(event.data);
      worker.onmessageerror = () => onError('A message from the worker could not be read');
      worker.onerror = (event) => {
        event.preventDefault();
        const fix = 'Serve it as JavaScript, and on an isolated page with the same COEP header as the page';
        onError(event.message || `Cannot load the worker ${url.href}. ${fix}`);
      };
    },
    keepAlive() {},
    terminate() {
      worker.terminate();
      if (shim) URL.revokeObjectURL(shim);
    },
  };
}
