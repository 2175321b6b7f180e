// The servers that an app names, and their credentials.

import type { HeaderList } from '../protocol.js';
import { clientError } from './error.js';
import { headerList } from './sources.js';

export interface Credentials {
  username?: string;
  password?: string;
  /** Sent with each request. */
  headers?: HeadersInit;
}

export interface ServerOptions extends Credentials {
  /** That of ClickHouse's HTTP interface, such as `https://example.com:8443`. */
  url: string | URL;
  /** The current database at the start. The default is the user's own. */
  database?: string;
  /** How long a watch waits before it asks again. The default is 1000. */
  pollIntervalMs?: number;
}

export type AllowedOrigin = string | ({ origin: string } & Credentials);

// No error here quotes what it was given, which may be a secret.

export function headersOf({ username, password, headers }: Credentials): HeaderList {
  const list = headerList(headers);
  if (username === undefined && password === undefined) return list;
  const bytes = new TextEncoder().encode(`${username ?? 'default'}:${password ?? ''}`);
  return [...list, ['Authorization', `Basic ${btoa(String.fromCharCode(...bytes))}`]];
}

export function originsOf(allowedOrigins: AllowedOrigin[] = []): [string, HeaderList][] {
  if (!Array.isArray(allowedOrigins)) throw clientError('BAD_ARGUMENTS', 'allowedOrigins must be an array');
  return allowedOrigins.map((entry, index) => {
    const { origin, ...credentials } = typeof entry === 'string' ? { origin: entry } : entry;
    // A path would look like a limit, and be none.
    if (!/^https?:\/\/[^/*?#@]+\/?$/i.test(origin)) {
      const message = `allowedOrigins takes origins such as https://example.com, and entry ${index + 1} is not one`;
      throw clientError('BAD_ARGUMENTS', message);
    }
    return [new URL(origin).origin, headersOf(credentials)];
  });
}
