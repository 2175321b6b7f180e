// The editor with its toolbar.

import { useComputed } from '@preact/signals';
import { History, Link, Play, Radio, Square } from 'lucide-preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { copy } from '../parts/clipboard.js';
import { Menu } from '../parts/menu.js';
import { clearHistory, draft, pastQueries } from '../state/history.js';
import { linkTo } from '../state/link.js';
import { cancel, isFromLink, isLive, running, setLive } from '../state/run.js';
import { editor, hasSelection, isUntouched, replaceText, runAll, runCurrent } from './editor.js';
import { statementsIn } from './statements.js';

export const MOD = /Mac|iPhone|iPad/.test(navigator.platform) ? '⌘' : 'Ctrl';

const clock = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

function PastQueries() {
  if (pastQueries.value.length === 0) return <p class="menu-note">Queries that you run are listed here.</p>;
  return (
    <>
      {pastQueries.value.map(({ sql, at, outcome }) => (
        <button key={sql} class="past-query" onClick={() => replaceText(sql)}>
          <code>{sql.replace(/^\s*--.*$/gm, '').slice(0, 300)}</code>
          <small>
            {clock.format(at)} · {outcome}
          </small>
        </button>
      ))}
      <button class="menu-footer" onClick={() => void clearHistory()}>
        Clear history
      </button>
    </>
  );
}

const copyLink = () => copy(linkTo(draft.value), 'Link copied. It carries the query, not your data.');

/** The first click of a double click turns Run into Cancel, and may move the other buttons under the pointer. */
function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}

function Toolbar() {
  const hasSeveral = useComputed(() => draft.value.includes(';') && statementsIn(draft.value).length > 1).value;
  const isRunning = useComputed(() => running.value !== undefined).value;
  const runsAll = hasSeveral && isUntouched.value && !hasSelection.value;
  return (
    <div class="toolbar" onClickCapture={ignoreRepeatedClick}>
      <button class="button primary run" onClick={isRunning ? cancel : runCurrent}>
        {isRunning ? <Square /> : <Play />}
        {isRunning ? 'Cancel' : hasSelection.value ? 'Run selection' : runsAll ? 'Run all' : 'Run'}
        <kbd aria-hidden>{isRunning ? 'Esc' : `${MOD} ↵`}</kbd>
      </button>
      {hasSeveral && !runsAll && (
        <button class="button" title={`${MOD}+Shift+Enter`} onClick={() => void runAll()}>
          Run all
        </button>
      )}
      <button
        class="button quiet"
        aria-pressed={isLive.value}
        title="Run the query again whenever a table that it reads changes"
        onClick={() => setLive(!isLive.value)}
      >
        <Radio /> Live
      </button>
      <span class="spacer" />
      <Menu label="History" icon={<History />} isWide>
        <PastQueries />
      </Menu>
      <button class="button quiet" onClick={() => void copyLink()}>
        <Link /> <span class="roomy">Copy link</span>
      </button>
    </div>
  );
}

export function EditorPane() {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => host.current?.append(editor.dom), []);
  return (
    <section class="editor-pane" aria-label="Editor">
      <Toolbar />
      {isFromLink.value && <p class="banner">This query came from a link. Read it before you run it.</p>}
      <div class="editor" ref={host} />
    </section>
  );
}
