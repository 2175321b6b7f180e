// The dialog that shows what a file will become, and takes the choices for that file alone.

import type { Signal } from '@preact/signals';
import { ChevronRight } from 'lucide-preact';
import { useState } from 'preact/hooks';

import { asError, bytes, counted } from '../format.js';
import { Dialog } from '../parts/dialog.js';
import { freeName, isTaken } from '../state/files.js';
import type { Task } from '../state/tasks.js';
import { type ChoiceName, choicesFor, LABELS } from './choices.js';
import { ChoiceField } from './fields.js';
import { type Preview, sizeOf } from './loading.js';
import { refusalOf, reworded } from './messages.js';
import { PreviewTable } from './preview-table.js';
import { type Import, notesOf, startImport, waiting } from './queue.js';
import { usePreview } from './use-preview.js';

const COMMON: ChoiceName[] = ['sheet', 'delimiter', 'encoding', 'dateOrder', 'decimalSeparator', 'skipBadRows'];
/** These give other columns, so the types that were chosen go. */
const RESHAPING: ChoiceName[] = ['sheet', 'delimiter', 'encoding', 'header', 'format', 'skipLines', 'rowsKey'];

function Reading({ progress }: { progress: Signal<Task['progress']['value']> }) {
  const { detail } = progress.value;
  return <>Reading… {detail}</>;
}

function Skipped({ skippedCount, skipped }: Preview) {
  return (
    <details class="skipped">
      <summary>
        <ChevronRight /> {counted(skippedCount, 'bad row')} will be skipped
      </summary>
      <ul>
        {skipped.map(({ file, line, text, message }, index) => (
          <li key={index}>
            {file ? `${file}, line` : 'Line'} {line}: {reworded(message).text.split('. ')[0]}
            <code class="one-line">{text}</code>
          </li>
        ))}
        {skippedCount > skipped.length && <li>And {counted(skippedCount - skipped.length, 'more row')}</li>}
      </ul>
    </details>
  );
}

function ImportForm({ entry, othersCount }: { entry: Import; othersCount: number }) {
  const { upload } = entry;
  const [choices, setChoices] = useState(entry.choices);
  const [typedName, setTypedName] = useState(entry.name);
  const [isMoreOpen, setMoreOpen] = useState(false);
  const { preview, error, sheets, isReading, progress } = usePreview(entry, choices);

  const name = typedName ?? freeName(upload.name);
  const isNameTaken = isTaken(name.trim());
  const isUnchanged = choices === entry.choices && typedName === entry.name;
  const refusal = error ?? (isUnchanged && entry.refusal !== undefined ? asError(entry.refusal) : undefined);
  const problem = refusal && (choices.skipBadRows ? reworded(refusal.message) : refusalOf(refusal));
  const notes = preview && !error ? notesOf(preview) : [];
  const advised = problem?.advised ?? [];
  const offered = new Set([...choicesFor(upload), ...advised, ...(sheets.length > 1 ? ['sheet'] : [])]);
  const names = (Object.keys(LABELS) as ChoiceName[]).filter((choice) => offered.has(choice));
  const rare = names.filter((choice) => !COMMON.includes(choice));
  // A large file need not be waited for: if its import fails, it comes back here.
  const canImport = name.trim() !== '' && !isNameTaken && (isReading || !error);

  const field = (choice: ChoiceName) => (
    <ChoiceField
      key={choice}
      name={choice}
      value={choices[choice] ?? ''}
      sheets={sheets}
      isAdvised={advised.includes(choice)}

      onChange={(value) =>
        setChoices({ ...choices, [choice]: value, types: RESHAPING.includes(choice) ? undefined : choices.types })
      }
    />
  );
  const setType = (column: string, type: string) =>
    setChoices({ ...choices, types: { ...choices.types, [column]: type } });
  const submit = (all: boolean) => {
    if (canImport) void startImport({ upload, choices, name: name.trim() }, { wasPreviewed: !isReading, all });
  };
  const leaveOut = () => (waiting.value = waiting.value.slice(1));
  const size = [Array.isArray(upload.source) && counted(upload.source.length, 'file'), bytes(sizeOf(upload))];

  return (
    <Dialog title={`Import ${upload.name}`} class="import" onCancel={() => (waiting.value = [])}>
      <form
        aria-busy={isReading}
        onSubmit={(event) => {
          event.preventDefault();
          submit(false);
        }}
      >
        <div class="import-body">
          <div class="choices">
            <label class={isNameTaken ? 'choice advised' : 'choice'}>
              <span>{isNameTaken ? 'Table (the name is taken)' : 'Table'}</span>
              <input
                type="text"
                value={name}
                spellcheck={false}
                autocapitalize="off"
                onInput={({ currentTarget }) => setTypedName(currentTarget.value)}
              />
            </label>
            {names.filter((choice) => COMMON.includes(choice)).map(field)}
          </div>
          {rare.length > 0 && (
            <details
              open={isMoreOpen || (advised.length > 0 && advised.every((choice) => rare.includes(choice)))}
              onToggle={({ currentTarget }) => setMoreOpen(currentTarget.open)}
            >
              <summary>
                <ChevronRight /> More choices
              </summary>
              <div class="choices">{rare.map(field)}</div>
            </details>
          )}
          {problem && (
            <p class="refusal" role="alert">
              {problem.text}
            </p>
          )}
          {notes.length > 0 && (
            <ul class="notes">
              {notes.map(({ text }, index) => (
                <li key={index}>{text}</li>
              ))}
            </ul>
          )}
          {preview && !error && preview.skippedCount > 0 && <Skipped {...preview} />}
          {preview && (!error || choices.types) && (
            <PreviewTable
              rows={preview.rows}
              showsRows={!error}
              types={choices.types ?? {}}
              onType={names.length > 0 ? setType : undefined}
            />
          )}
          {!preview && !error && <progress aria-label="Reading the file" />}
        </div>
        <footer>
          <small aria-live="polite">
            {size.filter(Boolean).join(' · ')}
            {(isReading || !error) && ' · '}
            {isReading ? (
              <Reading progress={progress} />
            ) : (
              preview &&
              !error &&
              `${counted(preview.rowCount, 'row')} · ${counted(preview.rows.schema.length, 'column')}`
            )}
          </small>
          <button type="button" class="button" onClick={leaveOut}>
            {othersCount > 0 ? 'Skip' : 'Cancel'}
          </button>
          {othersCount > 0 && (
            <button type="button" class="button" disabled={!canImport} onClick={() => submit(true)}>
              Import all {othersCount + 1}
            </button>
          )}
          <button type="submit" class="button primary" disabled={!canImport} autofocus>
            Import
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

export function ImportDialog() {
  const entry = waiting.value.at(0);
  return entry ? <ImportForm key={entry} entry={entry} othersCount={waiting.value.length - 1} /> : null;
}
