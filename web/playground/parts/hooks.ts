// Hooks that several views share.

import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

import { asError } from '../format.js';
import { database } from '../state/database.js';

export interface Size {
  width: number;
  height: number;
}

/** The inner size of the element that gets the ref. It is zero until that has been laid out. */
export function useSize(): [RefObject<HTMLDivElement | null>, Size] {
  const ref = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, size];
}

/** The lines of an EXPLAIN, once they have come. */
export function useExplain(options: string, statement: string): string[] | Error | undefined {
  const [answer, setAnswer] = useState<string[] | Error>();
  useEffect(() => {
    const stop = new AbortController();
    setAnswer(undefined);
    database()
      .then((db) => db.query<{ explain: string }>(`EXPLAIN ${options} ${statement}`, { signal: stop.signal }))
      .then((result) => setAnswer(result.rows().map((row) => row.explain)))
      .catch((thrown) => stop.signal.aborted || setAnswer(asError(thrown)));
    return () => stop.abort();
  }, [options, statement]);
  return answer;
}
