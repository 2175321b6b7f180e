// Buttons that make a drawing larger and smaller.

import { ZoomIn, ZoomOut } from 'lucide-preact';

interface ZoomProps {
  value: number;
  factor: number;
  range: [number, number];
  onChange: (value: number) => void;
}

export function Zoom({ value, factor, range: [least, most], onChange }: ZoomProps) {
  return (
    <div class="zoom">
      <button
        class="icon-button"
        aria-label="Zoom out"
        aria-disabled={value <= least}
        onClick={() => onChange(Math.max(least, value / factor))}
      >
        <ZoomOut />
      </button>
      <button
        class="icon-button"
        aria-label="Zoom in"
        aria-disabled={value >= most}
        onClick={() => onChange(Math.min(most, value * factor))}
      >
        <ZoomIn />
      </button>
    </div>
  );
}
