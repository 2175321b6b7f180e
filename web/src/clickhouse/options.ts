// The option `server` of `open`. No message here quotes what it was given, which may be a secret.

import type { ServerOptions } from '../client/endpoints.js';

const SERVER_OPTIONS = ['url', 'username', 'password', 'database', 'headers', 'pollIntervalMs'];

export function urlOf(server: ServerOptions): URL | undefined {
  try {
    // A page may have the server behind a path of its own origin.
    const url = new URL(server.url, String(server.url).startsWith('/') ? globalThis.location?.href : undefined);
    return /^https?:$/.test(url.protocol) ? url : undefined;
  } catch {
    return undefined;
  }
}

export function optionsProblem(server: ServerOptions): string | undefined {
  const url = urlOf(server);
  if (!url) return "server needs a url, as in { url: 'https://example.com:8443' }";
  const unknown = Object.keys(server).find((name) => !SERVER_OPTIONS.includes(name));
  if (unknown) return `server has no option ${unknown}. It takes ${SERVER_OPTIONS.join(', ')}`;
  if (url.username || url.password) return 'Give the credentials as username and password, and not in the url';
  return (server.pollIntervalMs ?? 1) > 0 ? undefined : 'pollIntervalMs must be above 0';
}
