// Starts a worker in a browser.

import type { WorkerHandle } from './protocol.js';

/**
 * The page also starts the siblings that the worker asks for, as worker/siblings.ts has it: Firefox can block for good
 * in a worker that starts another. They end with the worker.
 */
export function startWorker<Sent, Received>(url: URL): WorkerHandle<Sent, Received> {
  // A worker's script must have the page's origin. A strict CSP blocks blobs, so one is used only where it has not.
  const shim =
    url.origin === location.origin
      ? undefined
      : URL.createObjectURL(new Blob([`import ${JSON.stringify(url.href)};`], { type: 'text/javascript' }));
  const worker = new Worker(shim ?? url, { type: 'module', name: 'headrace' });
  const siblings: WorkerHandle<unknown, never>[] = [];
  function startSibling({ data, ports: [link, control] }: MessageEvent): void {
    const sibling = startWorker<unknown, never>(url);
    siblings.push(sibling);
    sibling.listen(
      () => {},
      (problem) => control.postMessage(problem),
    );
    control.onmessage = () => sibling.terminate();
    sibling.post(data, [link]);
  }
  return {
    post: (message, transfer = []) => worker.postMessage(message, transfer),
    listen(onMessage, onError) {
      worker.onmessage = (event: MessageEvent<Received & { sibling?: number; message?: unknown }>) => {
        const { sibling, message } = event.data;
        if (event.ports[0]) startSibling(event);
        else if (sibling === undefined) onMessage(event.data);
        else siblings[sibling].post(message);
      };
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
      for (const sibling of siblings) sibling.terminate();
      if (shim) URL.revokeObjectURL(shim);
    },
  };
}
