// What crate/wasm exports. The build points this module at wasm-bindgen's output for st or for mt.

declare module 'headrace-bindings' {
  type Progress = import('../protocol.js').Progress;
  type Output = import('../protocol.js').Output;
  type Failure = import('../protocol.js').Failure;

  export interface Embedder {
    now(): number;
    wake(job: number, session: number): void;
    read(read: number, file: number, offset: number, length: number): void;
    abandon(read: number): void;
    /** Only the engine's own thread is asked. */
    open?(read: number, url: string, session: number): void;
    /** The same goes for this. */
    remote?(url: string, sql: string, session: number): number;
    /** And for this. */
    loadModule?(read: number, name: string): void;
    release(file: number): void;
    disk: import('./keeper.js').DiskCall;
  }

  export class Job {
    poll(): Output | { kind: 'failure'; failure: Failure } | undefined;
    progress(): Progress;
    timeLimit(): number | undefined;
    free(): void;
  }

  /** Its methods throw a `Failure`. */
  export class Database {
    constructor(embedder: Embedder, options: import('../protocol.js').EngineOptions & { temporaryFile?: number });
    query(id: number, query: import('../protocol.js').Query): Job;
    nextChange(id: number, query: import('../protocol.js').Query): Job;
    save(id: number): Job;
    restore(id: number, from: number | undefined, store: Int32Array): Job;
    insert(id: number, table: string, rows: import('../protocol.js').EncodedRows): Job;
    load(id: number, contents: [file: number, size: number][], loading: import('../protocol.js').Loading): Job;
    registerFile(name: string, file: number, size: number): void;
    unregisterFile(name: string): void;
    session(key: number, keepsReceipts: boolean, state: import('../protocol.js').SessionState): Database;
    ledgers(): [key: number, import('../protocol.js').Ledger][];
    forgetSession(key: number): void;
    forgetCall(call: number): void;
    stateChangedBy(call: number): import('../protocol.js').SessionState | undefined;
    free(): void;
  }

  export function finishRead(read: number, bytes?: Uint8Array, problem?: string): void;
  export function failRead(read: number, code: number, message: string): void;
  export function finishOpen(read: number, file: number, size: number, problem?: string, isDenied?: boolean): void;
  export function stopUsingFiles(): void;
  export function runPoolWorker(embedder: Embedder, recalls: number): void;
  export function recallPool(): void;
  export function closeGates(): void;
  export function openGate(module: string): void;

  export function initSync(options: {
    module: WebAssembly.Module;
    memory?: WebAssembly.Memory;
    thread_stack_size?: number;
  }): WebAssembly.Exports & { memory: WebAssembly.Memory };
}

/** The pages of shared memory that the module starts with, or 0 in the st build. */
declare const SHARED_MEMORY_PAGES: number;

/** The files of the engine's modules, each with the modules that need it. */
declare const MODULE_FILES: [file: string, modules: string[]][];

/** The size of the core's file. A compressed response does not tell it. */
declare const WASM_BYTES: number;
