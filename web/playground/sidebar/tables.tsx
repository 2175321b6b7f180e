// The tables with their sizes and columns, and adding files.

import { ChevronRight, Plus } from 'lucide-preact';
import { useRef } from 'preact/hooks';

import { appendAndRun, insertText } from '../editor/editor.js';
import { bytes, counted, shortCount } from '../format.js';
import { database } from '../state/database.js';
import { loadUpload } from '../state/files.js';
import { type Upload, uploadOf } from '../state/dropped.js';
import { quoteName, schemaChanged, type TableInfo, tables } from '../state/schema.js';
import { runTask } from '../state/tasks.js';
import { tab } from '../state/view.js';

function preview(reference: string): void {
  tab.value = 'Table';
  void appendAndRun(`SELECT * FROM ${reference} LIMIT 1000`);
}

/** Makes a table of each, and shows the last. */
export async function addFiles(uploads: Upload[]): Promise<void> {
  const last = (await Promise.all(uploads.map(loadUpload))).filter((name) => name !== undefined).at(-1);
  if (last !== undefined) preview(quoteName(last));
}

function drop({ label, reference }: TableInfo): void {
  if (!confirm(`Drop ${label}? This cannot be undone.`)) return;
  void runTask(`Dropping ${label}`, async () => (await database()).exec(`DROP TABLE ${reference}`)).then(schemaChanged);
}

function Table({ table }: { table: TableInfo }) {
  return (
    <details class="table">
      <summary>
        <ChevronRight />
        <span class="one-line" title={table.label}>
          {table.label}
        </span>
        <small>
          {table.rows === null ? 'view' : `${counted(table.rows, 'row', shortCount)} · ${bytes(table.bytes ?? 0)}`}
        </small>
      </summary>
      <ul>
        {table.columns.map(({ name, type }) => (
          <li key={name}>
            <button title={`${name} ${type}`} onClick={() => insertText(quoteName(name))}>
              <span class="one-line">{name}</span>{' '}
              <small class="one-line">{type.replace(/^Nullable\((.*)\)$/, '$1?')}</small>
            </button>
          </li>
        ))}
      </ul>
      <div class="table-actions">
        <button class="button small" onClick={() => preview(table.reference)}>
          Preview
        </button>
        <button class="button small" onClick={() => drop(table)}>
          Drop
        </button>
        <small class="one-line">{table.engine}</small>
      </div>
    </details>
  );
}

export function Tables() {
  const picker = useRef<HTMLInputElement>(null);
  const onPick = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    void addFiles([...(input.files ?? [])].map(uploadOf));
    // Picking the same file again must be a change too.
    input.value = '';
  };
  return (
    <section>
      <header>
        <h2>Tables</h2>
        <button class="button small" onClick={() => picker.current?.click()}>
          <Plus /> Add files
        </button>
        <input ref={picker} type="file" multiple hidden onChange={onPick} />
      </header>
      {tables.value.map((table) => (
        <Table key={table.reference} table={table} />
      ))}
      <p class="hint">Drop CSV, Excel, JSON, Parquet or ZIP files, or a folder, anywhere. They stay on this device.</p>
    </section>
  );
}
