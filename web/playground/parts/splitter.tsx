// The handle between the editor and the output.

import { stored } from '../state/stored.js';
import { clamp, drag } from './dragging.js';

/** In percent of the height that the two share. */
export const editorShare = stored('editor-share', 38);

const KEY_STEPS: Record<string, number> = { ArrowUp: -4, ArrowDown: 4 };

export function Splitter() {
  const resize = (share: number) => (editorShare.value = clamp(share, 12, 80));
  return (
    <div
      class="splitter"
      role="separator"
      aria-label="Height of the editor"
      aria-valuenow={Math.round(editorShare.value)}
      tabIndex={0}
      onKeyDown={({ key }) => resize(editorShare.value + (KEY_STEPS[key] ?? 0))}
      onPointerDown={(event) => {
        const [start, height] = [editorShare.value, event.currentTarget.parentElement?.clientHeight ?? innerHeight];
        drag(event, (_, y) => resize(start + (100 * y) / height));
      }}
    />
  );
}
