// When a completion is chosen. A list that opens by itself has no choice made, so Enter still starts a new line.

import {
  acceptCompletion,
  autocompletion,
  currentCompletions,
  ifNotIn,
  selectedCompletionIndex,
  setSelectedCompletion,
  startCompletion,
} from '@codemirror/autocomplete';
import { type Extension, Prec } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';

import { docsOnHover } from './function-docs.js';
import { offersAt } from './offers.js';

/** The visitor has asked for the list, which has yet to come. */
let isAskedFor = false;

/** Gives whether there is a list to choose from. */
function chooseFirstIfNone(view: EditorView): boolean {
  if (currentCompletions(view.state).length === 0) return false;
  if (selectedCompletionIndex(view.state) === null) view.dispatch({ effects: setSelectedCompletion(0) });
  return true;
}

function askForList(view: EditorView): boolean {
  isAskedFor = true;
  return startCompletion(view);
}

const chooseWhenListComes = EditorView.updateListener.of(({ view, docChanged, selectionSet }) => {
  if (docChanged || selectionSet) isAskedFor = false;
  if (isAskedFor && chooseFirstIfNone(view)) isAskedFor = false;
});

export const completion: Extension = [
  Prec.highest(
    keymap.of([
      { key: 'Ctrl-Space', run: askForList },
      // Without a list Tab moves on, so the keyboard is never trapped here.
      { key: 'Tab', run: (view) => chooseFirstIfNone(view) && acceptCompletion(view) },
    ]),
  ),
  autocompletion({
    selectOnOpen: false,
    interactionDelay: 0,
    override: [ifNotIn(['string', 'comment', 'quotedName'], offersAt)],
  }),
  chooseWhenListComes,
  docsOnHover,
];
