// What the editor draws beyond the grammar's colours: calls, and which of several statements would run.

import { syntaxTree } from '@codemirror/language';
import type { EditorState, Extension, Range } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';

import { statementAt, statementsIn } from './statements.js';

const call = Decoration.mark({ class: 'cm-call' });
const currentLine = Decoration.line({ class: 'cm-current-statement' });

function calls(view: EditorView): DecorationSet {
  const marks: Range<Decoration>[] = [];
  syntaxTree(view.state).iterate({
    ...view.viewport,
    enter({ name, from, to }) {
      if (name === 'Identifier' && view.state.sliceDoc(to, to + 1) === '(') marks.push(call.range(from, to));
    },
  });
  return Decoration.set(marks);
}

function currentStatement(state: EditorState): DecorationSet {
  const [statements, { empty, head }] = [statementsIn(syntaxTree(state)), state.selection.main];
  const span = statementAt(statements, head);
  if (!span || !empty || statements.length < 2) return Decoration.none;
  const [first, last] = [state.doc.lineAt(span.from).number, state.doc.lineAt(span.to).number];
  const mark = (_: unknown, index: number) => currentLine.range(state.doc.line(first + index).from);
  return Decoration.set(Array.from({ length: last - first + 1 }, mark));
}

export const decorations: Extension = [
  EditorView.decorations.of(calls),
  EditorView.decorations.compute(['doc', 'selection'], currentStatement),
];
