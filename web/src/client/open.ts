// Picks a build, starts its worker and waits for the engine.

import { messageOf } from '../failures.js';
import type { Done, DownloadProgress, EngineOptions, Output } from '../protocol.js';
import { Connection, type EngineWorker } from './connection.js';
import { type CallOptions, Database, type Info, settingList } from './database.js';
import { type AllowedOrigin, endpointOf, originsOf, type ServerOptions } from './endpoints.js';
import { clientError, HeadraceError } from './error.js';
import type { PathOf } from './sources.js';

export interface OpenOptions {
  /** The most threads to use. The default is the number of cores, up to 8. */
  threads?: number;
  /** The most bytes that tables and queries may take together. The default is half the device's memory, up to 4 GiB. */
  memoryLimit?: number;
  /** An IANA name such as `Europe/Berlin`. The default is UTC. */
  timezone?: string;
  /** Settings for the whole database, such as `{ dialect: 'clickhouse' }`. */
  settings?: CallOptions['settings'];
  /** The folder that serves the package's `.wasm` and worker files, if they are not beside its entry. */
  assetsUrl?: string | URL;
  /** Called as the engine's `.wasm` file arrives. */
  onDownload?: (progress: DownloadProgress) => void;
  /** The origins that `url()` and `remote()` in SQL may reach, each perhaps with credentials. The default is none. */
  allowedOrigins?: AllowedOrigin[];
  /** What `save` gave: the database to start with. */
  from?: Uint8Array | ArrayBuffer | Blob;
  /** Keeps the database under this name in the origin's private file system, or in Node, in the folder at this path. */
  persist?: string;
  /** A ClickHouse server to run the calls on, in place of the engine. */
  server?: ServerOptions;
}

type Build = Exclude<Info['build'], 'server'>;

export interface Platform {
  cores: number;
  /** The device's memory, or a guess at it. */
  memoryBytes: number;
  whyOneThread?: string;
  files: Record<Build, { worker: URL; wasm: URL }>;
  startWorker(url: URL): EngineWorker;
  /** The path of a local file, where there are such. */
  pathOf?: PathOf;
}

const DEFAULT_MOST_THREADS = 8;
const MOST_THREADS = 64;
const ADDRESSABLE_BYTES = 2 ** 32;
const OPTIONS = [
  'threads',
  'memoryLimit',
  'timezone',
  'settings',
  'assetsUrl',
  'onDownload',
  'allowedOrigins',
  'server',
  'from',
  'persist',
];

function check(options: OpenOptions): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || OPTIONS.includes(name)) continue;
    throw clientError('BAD_ARGUMENTS', `open() has no option ${name}. It takes ${OPTIONS.join(', ')}`);
  }
  const { threads = 1, memoryLimit = 1, from, persist, settings = {} } = options;
  if (typeof settings !== 'object' || settings === null || Array.isArray(settings)) {
    throw clientError('BAD_ARGUMENTS', "settings must be an object, as in { settings: { dialect: 'clickhouse' } }");
  }
  if (from !== undefined && !(from instanceof Uint8Array || from instanceof ArrayBuffer || from instanceof Blob)) {
    throw clientError('BAD_ARGUMENTS', 'from must be what save() gave, as a Uint8Array, an ArrayBuffer or a Blob');
  }
  if (persist !== undefined && (typeof persist !== 'string' || persist === '')) {
    throw clientError('BAD_ARGUMENTS', "persist must be a name, as in { persist: 'notes' }");
  }
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    throw clientError('BAD_ARGUMENTS', `threads must be a whole number from 1 to ${MOST_THREADS}, not ${threads}`);
  }
  if (typeof memoryLimit !== 'number' || !(memoryLimit > 0)) {
    throw clientError('BAD_ARGUMENTS', `memoryLimit must be a positive number of bytes, not ${memoryLimit}`);
  }
}

const sessionSettings = ({ timezone, settings }: OpenOptions) =>
  settingList({ session_timezone: timezone || undefined }, settings);

function locate(platform: Platform, build: Build, assetsUrl?: string | URL) {
  if (assetsUrl === undefined) return platform.files[build];
  const page = typeof location === 'undefined' ? undefined : location.href;
  const folder = new URL(String(assetsUrl).replace(/\/?$/, '/'), page);
  return {
    worker: new URL(`worker.${build}${page ? '' : '.node'}.js`, folder),
    wasm: new URL(`headrace.${build}.wasm`, folder),
  };
}

async function start(
  platform: Platform,
  files: { worker: URL; wasm: URL },
  options: EngineOptions,
  { onDownload, from, persist }: OpenOptions,
) {
  const connection = new Connection(platform.startWorker(files.worker));
  try {
    const request = { kind: 'open', wasmUrl: files.wasm.href, options, wantsProgress: !!onDownload } as const;
    const { threads = 1 } = await connection.start<Done>(request, { onDownload }).next();
    if (from !== undefined || persist !== undefined) {
      const bytes = from && new Uint8Array(from instanceof Blob ? await from.arrayBuffer() : (from as ArrayBuffer));
      const transfer = bytes && bytes.buffer !== from ? [bytes.buffer] : [];
      await connection.start<Output>({ kind: 'restore', from: bytes, persist }, {}, transfer).next();
    }
    return { connection, threads };
  } catch (thrown) {
    await connection.close();
    throw thrown;
  }
}

async function connect(server: ServerOptions, options: OpenOptions, { pathOf }: Platform): Promise<Database> {
  const local = Object.entries(options).find(
    ([name, value]) => ['from', 'persist'].includes(name) && value !== undefined,
  );
  if (local) throw clientError('BAD_ARGUMENTS', `The options server and ${local[0]} do not go together`);
  const [endpoint, settings] = [endpointOf(server), new Map(sessionSettings(options))];
  if ((settings.get('dialect') ?? 'clickhouse').toLowerCase() !== 'clickhouse') {
    throw clientError('NOT_IMPLEMENTED', "A server answers in ClickHouse's dialect, and in no other");
  }
  settings.delete('dialect');
  if (server.database) settings.set('database', server.database);
  const { ServerBackend } = await import('../server-backend.js');
  const connection = new Connection(new ServerBackend(endpoint, settings));
  const db = new Database(connection, { build: 'server', threads: 0, dialect: 'clickhouse' }, pathOf);
  // A wrong address or password shows now, and not at the first query.
  await db.query('SELECT 1');
  return db;
}

export async function openOn(options: OpenOptions, platform: Platform): Promise<Database> {
  check(options);
  if (options.server !== undefined) return connect(options.server, options, platform);
  const { memoryLimit = Math.min(platform.memoryBytes / 2, ADDRESSABLE_BYTES), assetsUrl } = options;
  const engine = { memoryLimit, settings: sessionSettings(options), origins: originsOf(options.allowedOrigins) };
  // The engine refuses any other name.
  const dialect = String(options.settings?.dialect).toLowerCase() === 'clickhouse' ? 'clickhouse' : 'standard';
  const wanted = options.threads ?? Math.min(platform.cores || 1, DEFAULT_MOST_THREADS);
  let reason = wanted > 1 ? platform.whyOneThread : undefined;
  if (wanted > 1 && !reason) {
    try {
      const files = locate(platform, 'mt', assetsUrl);
      const { connection, threads } = await start(platform, files, { threads: wanted, ...engine }, options);
      if (threads < wanted) reason = `Only ${threads} of ${wanted} threads started`;
      return new Database(connection, { build: 'mt', threads, dialect, reason }, platform.pathOf);
    } catch (thrown) {
      // Some devices refuse shared memory, and have room for plain memory.
      if (!(thrown instanceof HeadraceError && thrown.type === 'MEMORY_LIMIT_EXCEEDED')) throw thrown;
      reason = messageOf(thrown);
    }
  }
  const { connection } = await start(platform, locate(platform, 'st', assetsUrl), { threads: 1, ...engine }, options);
  return new Database(connection, { build: 'st', threads: 1, dialect, reason }, platform.pathOf);
}
