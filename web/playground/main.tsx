// Starts the page: the database, the sample tables, and the query to show first.

import { render } from 'preact';

import { App } from './app.js';
import { replaceText } from './editor/editor.js';
import { examples, isShown, openExample } from './sidebar/examples.js';
import { hasStore } from './state/database.js';
import { draft, setDraftAside } from './state/history.js';
import { isSwitching } from './state/keeping.js';
import { takeLink } from './state/link.js';
import { isFromLink } from './state/run.js';
import { startSamples } from './state/samples.js';
import { setDialect } from './state/schema.js';
import { notify } from './state/tasks.js';
import { warnBeforeLosing } from './state/unkept.js';

/** Whoever made a link may not be trusted, so its query waits for the visitor to run it. */
function showLinkedQuery(): boolean {
  const link = takeLink();
  if (!link) return false;
  if (link.sql !== draft.value && setDraftAside()) notify('Your earlier text is in History');
  replaceText(link.sql);
  isFromLink.value = true;
  if (link.dialect) setDialect(link.dialect).catch((thrown) => notify('The link’s dialect could not be set', thrown));
  return true;
}

async function showFirstExample(samplesKnown: Promise<void>): Promise<void> {
  // A kept database may have lost its samples, and the example's text depends on that.
  if (hasStore.value) await samplesKnown;
  if (!draft.value.trim() || isShown(examples[0])) await openExample(examples[0]);
}

// The editor keeps its tooltips in the body, so the page needs an element of its own.
render(<App />, document.body.appendChild(document.createElement('div')));
const samplesKnown = startSamples();
warnBeforeLosing(() => isSwitching.value);
addEventListener('hashchange', showLinkedQuery);
if (!showLinkedQuery()) void showFirstExample(samplesKnown);
