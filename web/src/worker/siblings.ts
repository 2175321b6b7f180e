// In a browser, the engine's worker has the page start its siblings.

import type { WorkerHandle } from '../protocol.js';

/**
 * The first message, which holds the shared memory, goes by the page with two ports. All later ones go by `link`, so a
 * busy page delays none. By `control` the page reports errors, and is asked to end the sibling.
 */
export function startSibling<Sent, Received>(): WorkerHandle<Sent, Received> {
  const link = new MessageChannel();
  const control = new MessageChannel();
  let hasStarted = false;
  return {
    post(message, transfer = []) {
      if (hasStarted) link.port1.postMessage(message, transfer);
      else postMessage(message, { transfer: [link.port2, control.port2] });
      hasStarted = true;
    },
    listen(onMessage, onError) {
      link.port1.onmessage = (event: MessageEvent<Received>) => onMessage(event.data);
      control.port1.onmessage = (event: MessageEvent<string>) => onError(event.data);
    },
    keepAlive() {},
    terminate: () => control.port1.postMessage(0),
  };
}
