// The page's layout.

import { useEffect } from 'preact/hooks';

import { EditorPane } from './editor/editor-pane.js';
import { runAll, runCurrent } from './editor/editor.js';
import { ImportDialog } from './importing/import-dialog.js';
import { QuestionDialog } from './parts/dialog.js';
import { DropZone } from './parts/drop-zone.js';
import { editorShare, Splitter } from './parts/splitter.js';
import { Toasts } from './parts/toasts.js';
import { TopBar } from './parts/top-bar.js';
import { OutputPane } from './results/output-pane.js';
import { Sidebar } from './sidebar/sidebar.js';
import { cancel } from './state/run.js';
import { isEditorHidden, isSidebarOpen } from './state/view.js';

/** The editor's shortcuts work from anywhere on the page. */
function onKeyDown(event: KeyboardEvent): void {
  if (event.defaultPrevented || document.querySelector(':popover-open, dialog[open]')) return;
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (event.shiftKey) void runAll();
    else runCurrent();
  } else if (event.key === 'Escape') {
    if (isSidebarOpen.value) isSidebarOpen.value = false;
    else cancel();
  }
}

const panes = (
  <>
    <EditorPane />
    <Splitter />
    <OutputPane />
  </>
);

function Workspace() {
  const style = { '--editor-share': `${editorShare.value}%` };
  return (
    <main class={isEditorHidden.value ? 'output-only' : undefined} style={style} inert={isSidebarOpen.value}>
      {panes}
    </main>
  );
}

export function App() {
  useEffect(() => {
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
  return (
    <div class="app">
      <TopBar />
      <Sidebar />
      <Workspace />
      <Toasts />
      <DropZone />
      <ImportDialog />
      <QuestionDialog />
    </div>
  );
}
