// What a view says when it has nothing to draw.

import type { ComponentChildren } from 'preact';

import { errorType } from '../format.js';

export function Placeholder({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="placeholder">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Failure({ error }: { error: Error }) {
  const [sentence, ...place] = error.message.split('\n');
  const excerpt = place.join('\n').replace(/^\n+/, '');
  return (
    <div class="failure" role="alert">
      <code>{errorType(error)}</code>
      <p>{sentence.replace(` (${errorType(error)})`, '')}</p>
      {excerpt && <pre>{excerpt}</pre>}
    </div>
  );
}
