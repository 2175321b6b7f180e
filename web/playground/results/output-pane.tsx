// The tabs beneath the editor: the result, and the stages that its query went through.

import { useComputed } from '@preact/signals';
import { Download, Maximize2, Minimize2 } from 'lucide-preact';
import { useErrorBoundary } from 'preact/hooks';

import { MOD } from '../editor/editor-pane.js';
import { asError } from '../format.js';
import { Pipeline } from '../life/pipeline.js';
import { Plan } from '../life/plan.js';
import { Syntax } from '../life/syntax.js';
import { Timeline } from '../life/timeline.js';
import { Menu } from '../parts/menu.js';
import { Failure, Placeholder } from '../parts/placeholder.js';
import { engine } from '../state/database.js';
import { exportFormats, exportResult } from '../state/exporting.js';
import { outcome, running, type Success } from '../state/run.js';
import { isEditorHidden, type Tab, tab, TABS } from '../state/view.js';
import { Chart } from './chart/chart.js';
import { Grid } from './grid.js';
import { StatusBar } from './status-bar.js';

function onTabKey(event: KeyboardEvent): void {
  const at = TABS.indexOf(tab.value);
  const places: Record<string, number | undefined> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
  const place = places[event.key];
  if (place === undefined) return;
  event.preventDefault();
  tab.value = TABS[(place + TABS.length) % TABS.length];
  document.getElementById(`tab-${tab.value}`)?.focus();
}

function Tabs() {
  return (
    <div role="tablist" aria-label="Views" onKeyDown={onTabKey}>
      {TABS.map((name) => (
        <button
          key={name}
          id={`tab-${name}`}
          role="tab"
          aria-selected={name === tab.value}
          aria-controls="view"
          tabIndex={name === tab.value ? 0 : -1}
          onClick={() => (tab.value = name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

function Actions() {
  const ended = outcome.value;
  const statement = ended?.kind === 'success' && ended.rows ? ended.statement : undefined;
  const label = isEditorHidden.value ? 'Show the editor' : 'Hide the editor';
  return (
    <div class="output-actions">
      <Menu label="Export" icon={<Download />} isDisabled={statement === undefined}>
        {exportFormats.map((format) => (
          <button key={format.label} onClick={() => statement && exportResult(statement, format)}>
            {format.label} <small aria-hidden>.{format.extension}</small>
          </button>
        ))}
      </Menu>
      <button
        class="icon-button"
        aria-label={label}
        title={label}
        onClick={() => (isEditorHidden.value = !isEditorHidden.value)}
      >
        {isEditorHidden.value ? <Minimize2 /> : <Maximize2 />}
      </button>
    </div>
  );
}

function View({ name, success }: { name: Tab; success: Success }) {
  const { rows, trace, statement, isCutOff } = success;
  const [thrown] = useErrorBoundary() as [unknown, unknown];
  if (thrown) return <Failure error={asError(thrown)} />;
  if (name === 'Syntax') return <Syntax statement={statement} />;
  if (name === 'Table' || name === 'Chart') {
    if (!rows) return <Placeholder title="Done">The statement has no result.</Placeholder>;
    return name === 'Table' ? <Grid rows={rows} /> : <Chart rows={rows} statement={statement} isCutOff={isCutOff} />;
  }
  if (!trace) {
    const why = isCutOff ? 'The query was stopped before its end. Give it a LIMIT.' : 'Only a SELECT is traced.';
    return <Placeholder title={`No ${name.toLowerCase()} to show`}>{why}</Placeholder>;
  }
  if (name === 'Plan') return <Plan statement={statement} trace={trace} />;
  return name === 'Pipeline' ? <Pipeline trace={trace} /> : <Timeline trace={trace} />;
}

function Panel() {
  const [ended, isRunning] = [outcome.value, useComputed(() => running.value !== undefined).value];
  return (
    <div id="view" role="tabpanel" aria-labelledby={`tab-${tab.value}`} aria-busy={isRunning}>
      {ended?.kind === 'success' ? (
        <View key={`${tab.value} ${ended.startedAt}`} name={tab.value} success={ended} />
      ) : ended?.kind === 'failure' ? (
        <Failure error={ended.error} />
      ) : ended ? (
        <Placeholder title="Cancelled">Statements that had already ended keep their effect.</Placeholder>
      ) : engine.value instanceof Error ? (
        <Failure error={engine.value} />
      ) : isRunning ? (
        <Placeholder title={engine.value ? 'Waiting for the first result' : 'Starting the engine'} />
      ) : (
        <Placeholder title="Nothing has run yet">{MOD}+Enter runs the statement under the cursor.</Placeholder>
      )}
    </div>
  );
}

export function OutputPane() {
  return (
    <section class="output-pane" aria-label="Output">
      <Tabs />
      <Actions />
      <Panel />
      <StatusBar />
    </section>
  );
}
