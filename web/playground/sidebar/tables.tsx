// The tables with their sizes and columns, and adding files.

import { ChevronRight, Plus } from 'lucide-preact';
import { useRef } from 'preact/hooks';

import { appendAndRun, insertText } from '../editor/editor.js';
import { bytes, counted, shortCount } from '../format.js';
import { addFiles } from '../importing/queue.js';
import { database } from '../state/database.js';
import { uploadOf } from '../state/dropped.js';
import { ask } from '../state/questions.js';
import { quoteName, schemaChanged, type TableInfo, tables } from '../state/schema.js';
import { runTask } from '../state/tasks.js';
import { tab } from '../state/view.js';

function show(sql: string): void {
  tab.value = 'Table';
  void appendAndRun(sql);
}

async function drop({ label, reference }: TableInfo): Promise<void> {
  if (!(await ask({ title: `Drop ${label}?`, text: 'This cannot be undone.', action: 'Drop' }))) return;
  await runTask(`Dropping ${label}`, async () => (await database()).exec(`DROP TABLE ${reference}`));
  await schemaChanged();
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
        <button class="button small" onClick={() => show(`SELECT * FROM ${table.reference} LIMIT 1000`)}>
          Preview
        </button>
        <button
          class="button small"
          title="Each column’s range, distinct values, quartiles and share of NULL"
          onClick={() => show(`SUMMARIZE ${table.reference}`)}
        >
          Profile
        </button>
        <button class="button small" onClick={() => void drop(table)}>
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
    addFiles([...(input.files ?? [])].map(uploadOf));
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
