// A static server on loopback, for the playground, the browser tests and the benchmark.

import { once } from 'node:events';
import { createServer } from 'node:http';

import { inRoot } from './shell.js';

export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

export const packageMount = { '/pkg/': inRoot('pkg') };

/** `mounts` maps the start of a path to a folder; the first that matches serves it. Port 0 takes any free one. */
export async function serve(mounts, { port = 0, isolated = true, headers = {} } = {}) {
  const { default: sirv } = await import('sirv');
  const routes = Object.entries(mounts).map(([prefix, folder]) => ({ prefix, send: sirv(folder, { dev: true }) }));
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries({ ...(isolated && ISOLATION), ...headers })) {
      response.setHeader(name, value);
    }
    const route = routes.find(({ prefix }) => request.url.startsWith(prefix));
    if (!route) return void response.writeHead(404).end();
    request.url = request.url.slice(route.prefix.length - 1);
    route.send(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
