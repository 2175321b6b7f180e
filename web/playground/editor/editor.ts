// The page's one editor, and running what it holds.

import { closeBrackets, closeBracketsKeymap, closeCompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { bracketMatching, indentUnit, syntaxHighlighting } from '@codemirror/language';
import { diagnosticCount, setDiagnostics } from '@codemirror/lint';
import { highlightSelectionMatches, searchKeymap } from '@codemirror/search';
import { Compartment, EditorState } from '@codemirror/state';
import { drawSelection, EditorView, keymap, lineNumbers, placeholder, tooltips } from '@codemirror/view';
import { signal } from '@preact/signals';
import { HeadraceError } from 'headrace';

import { draft, setDraftAside } from '../state/history.js';
import { cancel, type Outcome, run, running } from '../state/run.js';
import { dialect } from '../state/schema.js';
import { isEditorHidden, isSidebarOpen } from '../state/view.js';
import { completion } from './completion.js';
import { currentStatement } from './current-statement.js';
import { highlightStyle, sqlLanguage } from './language.js';
import type { Span } from './lexer.js';
import { statementAt, statementsIn } from './statements.js';

export const hasSelection = signal(false);
/** The text was put in as a whole, from a link or the history, and has been neither edited nor run. Run runs all of it. */
export const isUntouched = signal(false);

const language = new Compartment();

const handled = (action: () => unknown) => () => (action(), true);

const keys = keymap.of([
  { key: 'Mod-Enter', run: handled(runCurrent), shift: handled(runAll) },
  { key: 'Escape', run: () => running.value !== undefined && handled(cancel)() },

  ...closeBracketsKeymap,
  ...defaultKeymap,
  ...historyKeymap,
  ...searchKeymap,
]);

export const editor = new EditorView({
  doc: draft.value,
  extensions: [
    keys,
    language.of([]),
    syntaxHighlighting(highlightStyle),
    currentStatement,
    completion,
    history(),
    lineNumbers(),
    EditorView.lineWrapping,
    drawSelection(),
    bracketMatching(),
    closeBrackets(),
    highlightSelectionMatches({ minSelectionLength: 2 }),
    indentUnit.of('    '),
    tooltips({ parent: document.body }),
    placeholder('Write SQL, pick an example, or drop a file anywhere'),
    EditorState.allowMultipleSelections.of(true),
    EditorView.contentAttributes.of({ 'aria-label': 'SQL' }),
    // A dropped file becomes a table, not text.
    EditorView.domEventHandlers({ drop: (event) => event.dataTransfer?.types.includes('Files') }),
    EditorState.transactionExtender.of(({ docChanged, startState }) =>
      docChanged && diagnosticCount(startState) > 0 ? { effects: setDiagnostics(startState, []).effects } : null,
    ),
    EditorView.updateListener.of(({ state, docChanged }) => {
      if (docChanged) draft.value = state.doc.toString();
      if (docChanged) isUntouched.value = false;
      hasSelection.value = !state.selection.main.empty;
    }),
  ],
});

dialect.subscribe((name) => editor.dispatch({ effects: language.reconfigure(sqlLanguage(name === 'standard')) }));

/** Undo brings back what was there, and so does the history. */
export function replaceText(sql: string): void {
  if (sql !== draft.value) setDraftAside();
  const changes = { from: 0, to: editor.state.doc.length, insert: sql };
  editor.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true, annotations: isolateHistory.of('full') });
  isUntouched.value = true;
  isSidebarOpen.value = isEditorHidden.value = false;
}

export function insertText(text: string): void {
  editor.dispatch(editor.state.replaceSelection(text), { scrollIntoView: true });
  isSidebarOpen.value = isEditorHidden.value = false;
  editor.focus();
}

function underline({ position, message }: HeadraceError, span: Span): void {
  if (!position) return;
  // An error at the end of the text has no length, so the last character stands for it.
  const from = Math.min(position.offset, span.to - 1);
  const to = Math.min(from + Math.max(1, position.length), span.to);
  const diagnostic = { from, to, severity: 'error', message: message.split('\n')[0] } as const;
  editor.dispatch(setDiagnostics(editor.state, [diagnostic]), { effects: EditorView.scrollIntoView(from) });
}

async function runSpan(span: Span | undefined, restoresSamples = false): Promise<Outcome | undefined> {
  const { doc } = editor.state;
  const sql = span && doc.sliceString(span.from, span.to);
  if (!sql || !span || statementsIn(sql).length === 0) return undefined;
  closeCompletion(editor);
  editor.dispatch(setDiagnostics(editor.state, []));
  isUntouched.value = false;
  const ended = await run(sql, { restoresSamples, textBefore: doc.sliceString(0, span.from) });
  const error = ended?.kind === 'failure' && ended.error;
  if (error instanceof HeadraceError && editor.state.doc === doc) underline(error, span);
  return ended;
}

/** The selection, or else an untouched script, or else the statement under the cursor. */
export function runCurrent(): void {
  const { main } = editor.state.selection;
  if (main.empty && isUntouched.value) return void runAll();
  void runSpan(main.empty ? statementAt(statementsIn(editor.state.doc.toString()), main.head) : main);
}

export function runAll(restoresSamples = false): Promise<Outcome | undefined> {
  return runSpan({ from: 0, to: editor.state.doc.length }, restoresSamples);
}

/** Runs a statement that the page wrote, beneath the visitor's own text. */
export function appendAndRun(sql: string): Promise<Outcome | undefined> {
  const text = editor.state.doc.toString();
  const last = statementsIn(text).at(-1);
  if (!last || text.slice(last.from, last.to) !== sql) {
    const semicolon = last && !/^\s*;/.test(text.slice(last.to)) ? [{ from: last.to, insert: ';' }] : [];
    const addition = { from: text.length, insert: text.trim() ? `\n\n${sql}` : sql };
    editor.dispatch({ changes: [...semicolon, addition], annotations: isolateHistory.of('full') });
  }
  editor.dispatch({ selection: { anchor: editor.state.doc.length }, scrollIntoView: true });
  isSidebarOpen.value = false;
  return runSpan(statementsIn(editor.state.doc.toString()).at(-1));
}
