// The whole window takes dropped files.

import { Upload } from 'lucide-preact';
import { useEffect, useState } from 'preact/hooks';

import { addFiles } from '../importing/queue.js';
import { uploadsOf } from '../state/dropped.js';
import { notify } from '../state/tasks.js';

export function DropZone() {
  // Entering a child comes before leaving its parent, so only a count tells when the drag has left the window.
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const removed = new AbortController();
    const listen = (
      name: 'dragenter' | 'dragleave' | 'dragover' | 'drop',
      handle?: (dropped: DataTransfer) => void,
    ) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        handle?.(event.dataTransfer);
      };
      addEventListener(name, listener, removed);
    };
    listen('dragenter', () => setDepth((depth) => depth + 1));
    listen('dragleave', () => setDepth((depth) => Math.max(0, depth - 1)));
    listen('dragover');
    listen('drop', (dropped) => {
      setDepth(0);
      uploadsOf(dropped).then(addFiles, (thrown) => notify('Reading the folder failed', thrown));
    });
    return () => removed.abort();
  }, []);
  return (
    <div class="drop-zone" hidden={depth === 0}>
      <Upload />
      <strong>Drop to make a table</strong>
      <p>CSV, Excel, JSON, Parquet, Arrow, a ZIP or a folder. It stays on this device.</p>
    </div>
  );
}
