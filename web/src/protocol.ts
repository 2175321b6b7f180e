// The messages between the page, the engine's worker and the pool's workers.

/** How a column's buffers are laid out. crate/wasm/src/packing.rs writes it. */
export type Layout =
  | { kind: 'bool' | 'text' | 'date' | 'json' }
  | { kind: 'integer'; width: number; signed: boolean }
  | { kind: 'float'; width: number }
  | { kind: 'decimal' | 'time'; width: number; scale: number }
  | { kind: 'nullable' | 'array'; inner: Layout }
  | { kind: 'map'; fields: Layout[] }
  | { kind: 'tuple'; fields: Layout[]; names?: string[] };

export interface PackedField {
  name: string;
  type: string;
  layout: Layout;
}

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Progress {
  rowsRead: number;
  bytesRead: number;
  /** The rows that are expected in all, or 0 if that is not known. */
  totalRows: number;
}

/** Of the engine's `.wasm` file, counted after decompression. */
export interface DownloadProgress {
  loadedBytes: number;
  totalBytes: number;
}

export interface Failure {
  code: number;
  type: string;
  message: string;
  span?: [number, number];
}

export interface EngineOptions {
  threads: number;
  memoryLimit?: number;
  /** The settings that the session starts with. */
  settings: [string, string][];
  /** The origins that `url()` and `remote()` may reach, each with the headers to send there. */
  origins: [string, HeaderList][];
}

export type HeaderList = [string, string][];

/** A source that stays with the page, by its number there. A stream's size is `Infinity`. */
export interface Lent {
  lent: number;
  size: number;
}

/** The page's answer when it is asked for bytes of such a source. */
export type Answer = { bytes: Bytes } | { failure: Failure };

export type LocalContents = Blob | Bytes | Lent | { path: string };

/** What the engine's worker reads a file from. */
export type Contents = LocalContents | { url: string; headers: HeaderList };

export interface LoadedFile {
  /** Its extension hints at its format. */
  name: string;
  /** The position of its contents among those of the call. */
  contents: number;
  /** Its start and size, where several files share their contents. */
  range?: [number, number];
}

export interface Loading {
  table: string;
  files: LoadedFile[];
  isList: boolean;
  replaces: boolean;
  format?: string;
  settings: [string, string][];
}

export interface Query {
  sql: string;
  mode: 'discard' | 'columns' | 'stream' | 'formatted' | 'formattedStream';
  format?: string;
  settings: [string, string][];
  parameters: [string, Bytes][];
}

export interface EncodedColumn {
  name: string;
  /** The type for a new table, or else `problem` says why the values have none. */
  type?: string;
  problem?: string;
  /** `Tagged`, or the SQL name of a typed array's elements. */
  encoding: string;
  batches: Bytes[];
}

export interface EncodedRows {
  columns: EncodedColumn[];
  batchRows: number[];
}

/** What a session takes along to the next engine. Its temporary tables and its transaction are only named, as lost. */
export type SessionState = [
  settings: [string, string][],
  database: string,
  temporaryTables: string[],
  hasTransaction: boolean,
];

/** Which calls of a session have been applied: crate/interpreter/src/sharing/receipts.rs. */
export type Ledger = [latest: number, certainFrom: number, receipts: Receipt[]];

export type Receipt = [call: number, statements: number, isWhole: boolean, rowCount: number, skippedCount: number];

/** What the sessions of a shared engine learn of it. */
export interface EngineInfo {
  build: 'st' | 'mt';
  threads: number;
  reason?: string;
}

export type Attach = { kind: 'attach'; state: SessionState; origins: EngineOptions['origins'] };

/** Tabs whose messages differ in this cannot share a database. */
export const TAB_PROTOCOL = 1;

/** On the channel of all tabs that have a database open. An epoch is the life of one engine. */
export type TabMessage =
  | { kind: 'hello' | 'starting' }
  | { kind: 'leading'; epoch: string; protocol: number }
  /** The session's other messages go by a channel of its own. */
  | { kind: 'join'; epoch: string; channel: string; request: WithId<Attach> };

export type ModuleLoading = 'idle' | 'eager' | 'lazy';

export interface OpenEngine {
  kind: 'open';
  wasmUrl: string;
  /** Without them, the modules' files lie beside the core's. */
  moduleUrls?: string[];
  modules?: ModuleLoading;
  /** Whether a saved or persistent database is about to be opened. */
  hasStore: boolean;
  options: EngineOptions;
  wantsProgress: boolean;
}

/** Each has an id, which its replies repeat. `pull` and `cancel` have that of the call which they concern. */
export type Request =
  | OpenEngine
  | { kind: 'query'; query: Query; wantsProgress: boolean }
  | { kind: 'restore'; from?: Bytes; persist?: string }
  /** Lets sessions in. Those of other tabs come by the channel, if there is one. */
  | { kind: 'share'; info: EngineInfo; channel?: string }
  /** Starts a session of a shared engine. */
  | Attach
  /** Is answered when a commit has changed what the query would read. */
  | { kind: 'watch'; query: Query }
  | { kind: 'insert'; table: string; rows: EncodedRows }
  | { kind: 'file'; name: string; contents?: Contents }
  | { kind: 'load'; loading: Loading; contents: LocalContents[]; wantsProgress: boolean }
  /** Has the id of an `ask`. */
  | { kind: 'answer'; answer: Answer }
  | { kind: 'save' | 'pull' | 'cancel' | 'close' };

export interface PackedTrace {
  steps: [name: string, description: string, parent: number | undefined, columns: [string, string][]][];
  processors: [name: string, step: number | undefined, workCalls: number, busyMs: number, threads: number[]][];
  edges: [from: number, to: number, rows: number][];
  events: Float64Array;
  isTruncated: boolean;
}

export interface Output {
  kind: 'output';
  /** A stream goes on after a `pull`, until this is true. */
  isDone: boolean;
  schema: PackedField[];
  buffers: Bytes[];
  totals?: Bytes;
  progress: Progress;
  peakMemory: number;
  affectedRows?: number;
  trace?: PackedTrace;
  /** All that is known of a load whose engine went before it had answered. */
  counts?: { rowCount: number; skippedCount: number };
}

export function emptyOutput(): Output {
  const progress = { rowsRead: 0, bytesRead: 0, totalRows: 0 };
  return { kind: 'output', isDone: true, schema: [], buffers: [], progress, peakMemory: 0 };
}

export interface Done {
  kind: 'done';
  /** In answer to `open`: the threads that did start. */
  threads?: number;
  /** In answer to `attach`. */
  info?: EngineInfo;
  ledger?: Ledger;
}

/** The worker wants bytes of a lent source, or is done with it. Neither belongs to a call. */
export type Borrowing = { kind: 'ask'; lent: number; start: number; end: number } | { kind: 'return'; lent: number };

export type Reply =
  | Output
  | Done
  | { kind: 'progress'; progress: Progress }
  | { kind: 'download'; download: DownloadProgress }
  | { kind: 'failure'; failure: Failure }
  | Borrowing
  /** The engine cannot go on. */
  | { kind: 'crash'; message: string };

export interface PoolStart {
  kind: 'pool';
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  mailbox: SharedArrayBuffer;
}

/** Has a pool worker link a file of the engine's modules. */
export interface PoolLink {
  kind: 'link';
  module: WebAssembly.Module;
}

/** Starts the worker that keeps files for all threads. */
export interface DiskStart {
  kind: 'disk';
  memory: WebAssembly.Memory;
  mailbox: SharedArrayBuffer;
}

/** Opens files, or without `open`, closes all. */
export type DiskRequest = { open?: 'temporary' } | { open: 'store'; name: string } | { open: 'saved'; bytes: Bytes };

export interface DiskReply {
  id: number;
  files?: number[];
  problem?: string;
}

/** What a pool worker tells the engine's. */
export type PoolEvent =
  /** It has started, or has linked a file. */
  | { kind: 'ready' }
  | { kind: 'wake'; job: number; session: number }
  | { kind: 'read'; read: number; file: number; offset: number; length: number }
  | { kind: 'abandon'; read: number }
  | { kind: 'release'; file: number }
  | { kind: 'crash'; message: string };

export type WithId<Message> = Message & {
  id: number;
  /** The key of the session, unless it is the engine's first. */
  session?: number;
  /** With a request: the calls whose receipts are no longer needed. */
  answered?: number[];
  /** With a call's last reply, if it has changed the session's state. */
  state?: SessionState;
};

/** A worker, as the thread that started it sees it in a browser or in Node. */
export interface WorkerHandle<Sent, Received> {
  post(message: Sent, transfer?: (ArrayBuffer | MessagePort)[]): void;
  listen(onMessage: (message: Received) => void, onError: (message: string) => void): void;
  /** Whether the worker keeps a Node process from exiting. */
  keepAlive(isNeeded: boolean): void;
  terminate(): void;
}
