// The foot of the sidebar: the dialect, the memory in use, and whether the tables are kept.

import type { Info } from 'headrace';
import { Check, LoaderCircle, TriangleAlert } from 'lucide-preact';

import { bytes, counted } from '../format.js';
import { hasStore, isKept, preferredDialect } from '../state/database.js';
import { stopFeed } from '../state/feed.js';
import { isSwitching, keepTables } from '../state/keeping.js';
import { question } from '../state/questions.js';
import { setLive } from '../state/run.js';
import { dialect, memory, setDialect } from '../state/schema.js';
import { notify, tasks } from '../state/tasks.js';
import { isImporting, listed, unkeptTables } from '../state/unkept.js';

const DIALECTS = [
  { name: 'standard', label: 'Standard', title: 'Answers as PostgreSQL and DuckDB do' },
  { name: 'clickhouse', label: 'ClickHouse', title: 'Answers as ClickHouse does' },
] as const;

function chooseDialect(name: Info['dialect']): void {
  preferredDialect.value = name;
  setDialect(name).catch((thrown) => notify('The dialect could not be set', thrown));
}

function Dialect() {
  return (
    <div>
      Dialect
      <div class="segments" role="group" aria-label="Dialect">
        {DIALECTS.map(({ name, label, title }) => (
          <button key={name} title={title} aria-pressed={dialect.value === name} onClick={() => chooseDialect(name)}>
            {label}
          </button>
        ))}
      </div>
    </div>
  );
}

function stopLiveQueries(): void {
  stopFeed();
  setLive(false);
}

function keepingState(): { look?: 'busy' | 'unkept' | 'kept'; text: string } {
  const unkept = unkeptTables.value.length;
  if (isSwitching.value && !question.value) return { look: 'busy', text: isKept.value ? 'Erasing…' : 'Saving…' };
  if (isKept.value && isImporting.value) return { look: 'busy', text: 'Saving…' };
  if (unkept > 0)
    return {
      look: 'unkept',
      text: `${counted(unkept, isKept.value ? 'temporary table' : 'table')} will be lost with this tab`,
    };
  if (isKept.value) return { look: 'kept', text: 'Saved in this browser, for all its tabs' };
  return { text: hasStore.value ? 'Switch on to share the kept tables' : 'Tables last until this tab is closed' };
}

const ICONS = { busy: <LoaderCircle />, unkept: <TriangleAlert />, kept: <Check /> };

function Keeping() {
  const { look, text } = keepingState();
  const onClick = (event: Event) => {
    // The switch moves only once the tables have.
    event.preventDefault();
    void keepTables(!isKept.value, stopLiveQueries);
  };
  return (
    <>
      <label>
        Keep tables across reloads
        <input
          type="checkbox"
          role="switch"
          checked={isKept.value}
          aria-busy={isSwitching.value}
          disabled={tasks.value.length > 0}
          onClick={onClick}
        />
      </label>
      <small class="keeping" data-look={look} aria-live="polite" title={listed(unkeptTables.value)}>
        {look && ICONS[look]}
        {text}
      </small>
    </>
  );
}

export function Settings() {
  const usage = memory.value;
  return (
    <footer>
      <p>
        Memory <small>{usage && bytes(usage.used)}</small>
      </p>
      <Dialect />
      <Keeping />
    </footer>
  );
}
