// Marks which of several statements would run.

import type { EditorState, Extension } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';

import { statementAt, statementsIn } from './statements.js';

const currentLine = Decoration.line({ class: 'cm-current-statement' });

function markedLines({ doc, selection }: EditorState): DecorationSet {
  const statements = statementsIn(doc.toString());
  const span = statementAt(statements, selection.main.head);
  if (!span || !selection.main.empty || statements.length < 2) return Decoration.none;
  const first = doc.lineAt(span.from).number;
  const last = doc.lineAt(span.to).number;
  const mark = (_: unknown, index: number) => currentLine.range(doc.line(first + index).from);
  return Decoration.set(Array.from({ length: last - first + 1 }, mark));
}

export const currentStatement: Extension = EditorView.decorations.compute(['doc', 'selection'], markedLines);
