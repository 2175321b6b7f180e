// The preview of an upload, made anew whenever a choice changes.

import { useSignal } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';

import { asError } from '../format.js';
import type { Task } from '../state/tasks.js';
import type { Choices } from './choices.js';
import { type Preview, previewOf, sheetsMessage } from './loading.js';
import { sheetsIn } from './messages.js';
import type { Import } from './queue.js';

interface Attempt {
  /** What it was made with. */
  choices?: Choices;
  /** The last that succeeded. */
  preview?: Preview;
  error?: Error;
  /** They are told only while none is chosen, and so are remembered. */
  sheets: string[];
}

export function usePreview({ upload }: Import, choices: Choices) {
  const [attempt, setAttempt] = useState<Attempt>({ sheets: [] });
  const progress = useSignal<Task['progress']['value']>({});
  useEffect(() => {
    const stop = new AbortController();
    const settle = (ended: Pick<Attempt, 'preview' | 'error'>, messages: string[]) => {
      if (stop.signal.aborted) return;
      const sheets = messages.map(sheetsIn).find((names) => names !== undefined);
      setAttempt((last) => ({ preview: last.preview, ...ended, choices, sheets: sheets ?? last.sheets }));
    };
    progress.value = {};
    previewOf(upload, choices, { progress, stop }).then(
      (preview) => settle({ preview }, preview.notes?.map((note) => note.message) ?? []),
      async (thrown: unknown) => {
        const error = asError(thrown);
        settle({ error }, [error.message, await sheetsMessage(upload, { progress, stop })]);
      },
    );
    return () => stop.abort();
  }, [upload, choices]);
  return { ...attempt, isReading: attempt.choices !== choices, progress };
}
