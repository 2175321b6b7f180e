// How the query is going, or how it went.

import { useEffect, useState } from 'preact/hooks';

import { bytes, count, counted, duration, shortCount } from '../format.js';
import { feedTime, stopFeed } from '../state/feed.js';
import { isLive, outcome, running, type Success } from '../state/run.js';

const flightClock = new Intl.DateTimeFormat('en', { timeZone: 'UTC', dateStyle: 'medium' });

function Running({ startedAt, progress }: NonNullable<typeof running.value>) {
  const [now, setNow] = useState(performance.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(performance.now()), 100);
    return () => clearInterval(timer);
  }, []);
  return (
    <>
      <strong>Running</strong> <span aria-hidden>{(Math.max(0, now - startedAt) / 1000).toFixed(1)} s</span>{' '}
      {progress && <span aria-hidden>{counted(progress.rowsRead, 'row', shortCount)} read</span>}
      {progress?.totalRows ? (
        <progress key="known" aria-label="Query" value={progress.rowsRead / progress.totalRows} />
      ) : (
        <progress key="open" aria-label="Query" />
      )}
    </>
  );
}

function Figures({ rows, isCutOff, elapsedMs, read, trace }: Success) {
  const threads = new Set(trace?.processors.flatMap((processor) => processor.threads)).size;
  return (
    <>
      <strong>{!rows ? 'Done' : isCutOff ? `The first ${count(rows.count)} rows` : counted(rows.count, 'row')}</strong>{' '}
      <span>{duration(elapsedMs)}</span>{' '}
      {read.rowsRead > 0 && (
        <span title={counted(read.rowsRead, 'row')}>
          {counted(read.rowsRead, 'row', shortCount)} read<span class="roomy"> ({bytes(read.bytesRead)})</span>
        </span>
      )}{' '}
      {threads > 0 && <span>{counted(threads, 'thread')}</span>}
    </>
  );
}

function Feed() {
  if (!feedTime.value) return null;
  return (
    <p class="feed">
      <span class="roomy">Replaying</span> {flightClock.format(feedTime.value)}
      <button class="button small" onClick={stopFeed}>
        Stop
      </button>
    </p>
  );
}

export function StatusBar() {
  const ended = outcome.value;
  return (
    <footer class="status-bar">
      <p role="status" aria-live={isLive.value ? 'off' : 'polite'}>
        {running.value ? (
          <Running {...running.value} />
        ) : ended?.kind === 'success' ? (
          <Figures {...ended} />
        ) : (
          <strong>{!ended ? 'Ready' : ended.kind === 'failure' ? 'Failed' : 'Cancelled'}</strong>
        )}
      </p>
      <Feed />
    </footer>
  );
}
