// Fetches the engine's modules, and links them to its core. crate/columns/src/modules.rs tells when one is needed.

import { closeGates, openGate } from 'headrace-bindings';

import { failure, messageOf } from '../failures.js';
import type { OpenEngine } from '../protocol.js';
import type { Scope } from './scope.js';

/** The first answer is often followed by more queries, and by the page's own downloads. */
const IDLE_DELAY_MS = 1000;

const ALL_MODULES = [...new Set(MODULE_FILES.flatMap(([, modules]) => modules))];

export const loadFailure = (url: string, thrown: unknown) =>
  failure(
    'SYSTEM_ERROR',
    `Cannot load ${url}: ${messageOf(thrown)}. Serve the package's .wasm file at that URL, or pass assetsUrl to open()`,
  );

/** Fills its slots of this thread's table. It names the core's functions by their slots. */
export function link(module: WebAssembly.Module, core: WebAssembly.Exports): void {
  const table = core[Object.keys(core).find((name) => name.startsWith('table_'))!] as WebAssembly.Table;
  new WebAssembly.Instance(module, { core, '': new Proxy({}, { get: (_, slot): unknown => table.get(Number(slot)) }) });
}

type Linker = (module: WebAssembly.Module) => Promise<void>;

export class Modules {
  /** By their positions in `MODULE_FILES`. One that fails is taken out, to be tried again. */
  readonly #files = new Map<number, Promise<void>>();
  #start!: (linker: Linker) => void;
  readonly #linker = new Promise<Linker>((resolve) => (this.#start = resolve));
  #awaitsAnswer: boolean;
  /** What the engine cannot start without. It is fetched beside the core. */
  readonly #first: Promise<unknown>;

  constructor(
    private readonly scope: Scope,
    private readonly opening: OpenEngine,
  ) {
    const { modules = 'idle', hasStore, options } = opening;
    const hasZone = options.settings.some(([name, value]) => name === 'session_timezone' && value !== 'UTC');
    // Sessions join a persistent database with zones of their own, and cannot wait then.
    const needed = hasStore ? ['storage', 'zones'] : hasZone ? ['zones'] : [];
    this.#first = Promise.all((modules === 'eager' ? ALL_MODULES : needed).map((name) => this.load(name)));
    this.#first.catch(() => {});
    this.#awaitsAnswer = modules === 'idle';
  }

  /** The core has started. `linker` links a file in every thread. */
  async start(linker: Linker): Promise<void> {
    closeGates();
    this.#start(linker);
    await this.#first;
  }

  /** Rejects with a `Failure`. */
  async load(name: string): Promise<void> {
    await Promise.all(
      MODULE_FILES.flatMap(([, modules], file) => (modules.includes(name) ? this.#loadFile(file) : [])),
    );
    openGate(name);
  }

  /** A query has been answered. If the rest does not arrive, the next answer has it tried again. */
  loadRestSoon(): void {
    if (!this.#awaitsAnswer) return;
    this.#awaitsAnswer = false;
    const loadRest = async () => {
      for (const name of ALL_MODULES) await this.load(name).catch(() => (this.#awaitsAnswer = true));
    };
    setTimeout(() => void loadRest(), IDLE_DELAY_MS);
  }

  #loadFile(file: number): Promise<void> {
    const { moduleUrls, wasmUrl } = this.opening;
    const url = moduleUrls?.[file] ?? new URL(MODULE_FILES[file][0], wasmUrl).href;
    const loading =
      this.#files.get(file) ??
      this.scope
        .compile(url)
        .then(async (module) => (await this.#linker)(module))
        .catch((thrown) => {
          this.#files.delete(file);
          // eslint-disable-next-line @typescript-eslint/only-throw-error -- a failure is plain data, as the engine's are
          throw loadFailure(url, thrown);
        });
    this.#files.set(file, loading);
    return loading;
  }
}
