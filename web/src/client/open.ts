// Picks a build, starts its worker and waits for the engine.

import { messageOf } from '../failures.js';
import type { Done, DownloadProgress, EngineInfo, ModuleLoading, Output, SessionState } from '../protocol.js';
import type { DateForm } from '../values/decode.js';
import { Connection, type EngineWorker } from './connection.js';
import { type CallOptions, checkDateForm, Database, type Info, settingList } from './database.js';
import { type AllowedOrigin, headersOf, originsOf, type ServerOptions } from './endpoints.js';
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
  /** Whether a DATE is a string like `2024-03-01`, which is the default, or a `Date` at midnight in UTC. */
  dates?: DateForm;
  /** The folder that serves the package's `.wasm` and worker files, if they are not beside its entry. */
  assetsUrl?: string | URL;
  /** Called as the engine's core arrives. */
  onDownload?: (progress: DownloadProgress) => void;
  /**
   * When the rest of the engine is fetched: `'idle'`, the default, is soon after the first answer, `'eager'` is before
   * `open()` resolves, and `'lazy'` is never. In any case a statement fetches what it needs.
   */
  modules?: ModuleLoading;
  /** The origins that `url()` and `remote()` in SQL may reach, each perhaps with credentials. The default is none. */
  allowedOrigins?: AllowedOrigin[];
  /** What `save` gave: the database to start with. */
  from?: Uint8Array | ArrayBuffer | Blob;
  /** Keeps the database under this name in the origin's private file system, or in Node, in the folder at this path. */
  persist?: string;
  /** A ClickHouse server to run the calls on, in place of the engine. */
  server?: ServerOptions;
}

type Build = EngineInfo['build'];
type Source = Pick<OpenOptions, 'from' | 'persist'>;

export interface Engine {
  connection: Connection;
  info: EngineInfo & Pick<Info, 'storage'>;
}

export interface Platform {
  cores: number;
  /** The device's memory, or a guess at it. */
  memoryBytes: number;
  whyOneThread?: string;
  files: Record<Build, { worker: URL; wasm: URL; modules?: URL[] }>;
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
  'dates',
  'assetsUrl',
  'onDownload',
  'modules',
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
  checkDateForm(options.dates);
  const { threads = 1, memoryLimit = 1, from, persist, settings = {}, modules = 'idle' } = options;
  if (!['idle', 'eager', 'lazy'].includes(modules)) {
    throw clientError('BAD_ARGUMENTS', "modules must be 'idle', 'eager' or 'lazy'");
  }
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

function locate(platform: Platform, build: Build, assetsUrl?: string | URL): Platform['files'][Build] {
  if (assetsUrl === undefined) return platform.files[build];
  const page = typeof location === 'undefined' ? undefined : location.href;
  const folder = new URL(String(assetsUrl).replace(/\/?$/, '/'), page);
  return {
    worker: new URL(`worker.${build}${page ? '' : '.node'}.js`, folder),
    wasm: new URL(`headrace.${build}.wasm`, folder),
  };
}

async function restore(connection: Connection, { from, persist }: Source): Promise<void> {
  if (from === undefined && persist === undefined) return;
  const bytes = from && new Uint8Array(from instanceof Blob ? await from.arrayBuffer() : (from as ArrayBuffer));
  const transfer = bytes && bytes.buffer !== from ? [bytes.buffer] : [];
  await connection.start<Output>({ kind: 'restore', from: bytes, persist }, {}, transfer).next();
}

async function closeIfFailed<T>(connection: Connection, task: () => Promise<T>): Promise<T> {
  try {
    return await task();
  } catch (thrown) {
    await connection.close();
    throw thrown;
  }
}

async function startEngine(platform: Platform, options: OpenOptions): Promise<Engine> {
  const { memoryLimit = Math.min(platform.memoryBytes / 2, ADDRESSABLE_BYTES), assetsUrl, onDownload } = options;
  const engine = { memoryLimit, settings: sessionSettings(options), origins: originsOf(options.allowedOrigins) };
  function start(build: Build, threads: number, reason?: string): Promise<Engine> {
    const files = locate(platform, build, assetsUrl);
    const connection = new Connection(platform.startWorker(files.worker));
    const request = {
      wasmUrl: files.wasm.href,
      moduleUrls: files.modules?.map((url) => url.href),
      modules: options.modules,
      hasStore: !!(options.persist ?? options.from),
      options: { threads, ...engine },
      wantsProgress: !!onDownload,
    };
    return closeIfFailed(connection, async () => {
      const { threads: started = 1 } = await connection
        .start<Done>({ kind: 'open', ...request }, { onDownload })
        .next();
      await restore(connection, options);
      if (started < threads) reason = `Only ${started} of ${threads} threads started`;
      return { connection, info: { build, threads: started, reason } };
    });
  }
  const wanted = options.threads ?? Math.min(platform.cores || 1, DEFAULT_MOST_THREADS);
  if (wanted === 1) return start('st', 1);
  if (platform.whyOneThread) return start('st', 1, platform.whyOneThread);
  return start('mt', wanted).catch((thrown) => {
    // Some devices refuse shared memory, and have room for plain memory.
    if (!(thrown instanceof HeadraceError && thrown.type === 'MEMORY_LIMIT_EXCEEDED')) throw thrown;
    return start('st', 1, messageOf(thrown));
  });
}

/** In Node, the same folder has the same name however its path is written. */
function persistentName(name: string, { pathOf }: Pick<Platform, 'pathOf'>): string {
  if (typeof name !== 'string' || name === '') {
    throw clientError('BAD_ARGUMENTS', "A persistent database needs a name, as in { persist: 'notes' }");
  }
  if (pathOf) return pathOf(name);
  if (isSecureContext && navigator.locks && typeof navigator.storage?.getDirectory === 'function') return name;
  const why = isSecureContext
    ? 'this browser has no origin private file system (OPFS). Use save() and the option from'
    : 'browsers keep files only for pages on HTTPS or localhost';
  throw clientError('CANNOT_OPEN_FILE', `Cannot open the database ${name}: ${why}`);
}

/** A session of a persistent database, whose engine runs here or in another tab. */
async function join(name: string, options: OpenOptions, platform: Platform): Promise<Engine> {
  const state: SessionState = [sessionSettings(options), 'default', [], false];
  const [origins, inBrowser] = [originsOf(options.allowedOrigins), !platform.pathOf];
  const own = { ...options, from: undefined, persist: name };
  const { SharedSession, keepStorage } = await import('../tabs.js');
  const session = new SharedSession(name, inBrowser, {
    startEngine: (wrap) => startEngine({ ...platform, startWorker: (url) => wrap(platform.startWorker(url)) }, own),
    fail: (reason) => connection.terminate(reason as HeadraceError),
  });
  const connection = new Connection(session);
  return closeIfFailed(connection, async () => {
    const storage = inBrowser ? keepStorage() : 'persistent';
    const { info } = await connection.start<Done>({ kind: 'attach', state, origins }).next();
    own.onDownload = undefined;
    await restore(connection, { from: options.from });
    return { connection, info: { ...info!, storage: await storage } };
  });
}

async function connect(server: ServerOptions, options: OpenOptions, platform: Platform): Promise<Database> {
  const local = Object.entries(options).find(
    ([name, value]) => ['from', 'persist'].includes(name) && value !== undefined,
  );
  if (local) throw clientError('BAD_ARGUMENTS', `The options server and ${local[0]} do not go together`);
  const settings = new Map(sessionSettings(options));
  const dialect = (settings.get('dialect') ?? 'clickhouse').toLowerCase();
  if (dialect !== 'clickhouse' && dialect !== 'standard') {
    throw clientError('BAD_ARGUMENTS', "The dialect must be 'standard' or 'clickhouse'");
  }
  const { optionsProblem, ServerBackend, urlOf } = await import('../server-backend.js');
  const problem = optionsProblem(server);
  if (problem) throw clientError('BAD_ARGUMENTS', problem);
  const endpoint = { url: urlOf(server)!.href, headers: headersOf(server) };
  if (server.database) settings.set('database', server.database);
  const { memoryLimit, assetsUrl, onDownload, modules = 'lazy' } = options;
  const startLocal = async () =>
    (await startEngine(platform, { memoryLimit, assetsUrl, onDownload, modules, threads: 1 })).connection;
  const connection = new Connection(new ServerBackend(endpoint, settings, startLocal, server.pollIntervalMs));
  const db = new Database(connection, {
    info: { build: 'server', threads: 0, dialect },
    dates: options.dates,
    pathOf: platform.pathOf,
  });
  // A wrong address or password shows now, and not at the first query.
  await db.query('SELECT 1', { settings: { dialect: 'clickhouse' } });
  return db;
}

export async function openOn(options: OpenOptions, platform: Platform): Promise<Database> {
  check(options);
  if (options.server !== undefined) return connect(options.server, options, platform);
  const { connection, info } = await (options.persist === undefined
    ? startEngine(platform, options)
    : join(persistentName(options.persist, platform), options, platform));
  // The engine refuses any other name.
  const dialect = String(options.settings?.dialect).toLowerCase() === 'clickhouse' ? 'clickhouse' : 'standard';
  return new Database(connection, { info: { ...info, dialect }, dates: options.dates, pathOf: platform.pathOf });
}

export async function deleteOn(name: string, platform: Pick<Platform, 'pathOf'>, remove: (name: string) => unknown) {
  name = persistentName(name, platform);
  try {
    await remove(name);
  } catch (thrown) {
    throw clientError('CANNOT_OPEN_FILE', `Cannot delete the database ${name}: ${messageOf(thrown)}`);
  }
}
