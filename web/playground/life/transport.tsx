// The controls of the step-through.

import { ChevronLeft, ChevronRight, Pause, Play } from 'lucide-preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

import { count } from '../format.js';
import { clamp } from '../parts/dragging.js';
import { frameIndex } from '../state/view.js';

/** A short trace plays slowly enough to read, and a long one within a minute or two. */
const pauseFor = (frames: number) => clamp(60_000 / frames, 30, 1400);

/** The arrow keys step from anywhere on the page, unless what has the focus uses them itself. */
function isUnclaimed({ target, defaultPrevented, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
  const claimant = '.cm-editor, input, select, textarea, dialog, [popover]';
  return !(defaultPrevented || altKey || ctrlKey || metaKey || (target instanceof Element && target.closest(claimant)));
}

export function Transport({ index, frames }: { index: number; frames: number }) {
  const [isPlaying, setPlaying] = useState(false);
  const isAtEnd = index === frames - 1;
  useEffect(() => {
    if (isAtEnd) setPlaying(false);
    if (!isPlaying || isAtEnd) return;
    const timer = setTimeout(() => (frameIndex.value = index + 1), pauseFor(frames));
    return () => clearTimeout(timer);
  }, [isPlaying, index]);

  const goTo = (place: number) => {
    setPlaying(false);
    frameIndex.value = clamp(place, 0, frames - 1);
  };
  const toggle = () => {
    if (isAtEnd) frameIndex.value = 0;
    setPlaying(!isPlaying);
  };
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if ((event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') || !isUnclaimed(event)) return;
      event.preventDefault();
      goTo((frameIndex.value ?? 0) + (event.key === 'ArrowLeft' ? -1 : 1));
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, [frames]);
  return (
    <div class="transport">
      <button
        class="icon-button"
        aria-label="Previous call"
        aria-disabled={index === 0}
        onClick={() => goTo(index - 1)}
      >
        <ChevronLeft />
      </button>
      <button class="icon-button" aria-label={isPlaying ? 'Pause' : 'Play'} onClick={toggle}>
        {isPlaying ? <Pause /> : <Play />}
      </button>
      <button class="icon-button" aria-label="Next call" aria-disabled={isAtEnd} onClick={() => goTo(index + 1)}>
        <ChevronRight />
      </button>
      <input
        type="range"
        aria-label="Call"
        min={0}
        max={frames - 1}
        value={index}
        onInput={(event) => goTo(event.currentTarget.valueAsNumber)}
      />
      <small style={{ minWidth: `${2 * count(frames).length + 3}ch` }}>
        {count(index + 1)} of {count(frames)}
      </small>
    </div>
  );
}
