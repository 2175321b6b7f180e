// In a browser, the engine's worker has the page start its siblings.

import type { PoolLink, WorkerHandle } from '../protocol.js';

let started = 0;

/**
 * The first message, which holds the shared memory, goes by the page with two ports. Later ones go by `link`, so a busy
 * page delays none, but for compiled code, which WebKit does not pass through a port. By `control` the page reports errors, and is asked to end the sibling.
 */
export function startSibling<Sent, Received>(): WorkerHandle<Sent, Received> {
  const link = new MessageChannel();
  const control = new MessageChannel();
  let sibling: number | undefined;
  return {
    post(message, transfer = []) {
      if (sibling === undefined) {
        sibling = started++;
        postMessage(message, { transfer: [link.port2, control.port2] });
      } else if ((message as Partial<PoolLink>).module) postMessage({ sibling, message });
      else link.port1.postMessage(message, transfer);
    },
    listen(onMessage, onError) {
      link.port1.onmessage = (event: MessageEvent<Received>) => onMessage(event.data);
      control.port1.onmessage = (event: MessageEvent<string>) => onError(event.data);
    },
    keepAlive() {},
    terminate: () => control.port1.postMessage(0),
  };
}
