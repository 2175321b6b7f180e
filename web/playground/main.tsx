// Starts the page: the database, the sample tables, and the query to show first.

import { render } from 'preact';

import { App } from './app.js';
import { replaceText } from './editor/editor.js';
import { examples, openExample } from './sidebar/examples.js';
import { draft } from './state/history.js';
import { takeLinkedQuery } from './state/link.js';
import { isFromLink } from './state/run.js';
import { loadSamplesIfEmpty } from './state/samples.js';

/** Whoever made a link may not be trusted, so its query waits for the visitor to run it. */
function showLinkedQuery(): boolean {
  const sql = takeLinkedQuery();
  if (sql === undefined) return false;
  replaceText(sql);
  isFromLink.value = true;
  return true;
}

// The editor keeps its tooltips in the body, so the page needs an element of its own.
render(<App />, document.body.appendChild(document.createElement('div')));
loadSamplesIfEmpty();
addEventListener('hashchange', showLinkedQuery);
if (!showLinkedQuery() && (!draft.value.trim() || draft.value === examples[0].sql)) void openExample(examples[0]);
