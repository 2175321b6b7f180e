// Tables, examples and memory. On a narrow screen it is a drawer.

import { bytes } from '../format.js';
import { isKept, isSwitching, keepTables } from '../state/database.js';
import { stopFeed } from '../state/feed.js';
import { draft } from '../state/history.js';
import { setLive } from '../state/run.js';
import { memory, schemaChanged } from '../state/schema.js';
import { tasks } from '../state/tasks.js';
import { isSidebarOpen } from '../state/view.js';
import { examples, openExample } from './examples.js';
import { Tables } from './tables.js';

// A drawer that is open makes the rest inert, so it must not outlast the narrow layout.
matchMedia('(max-width: 800px)').addEventListener('change', () => (isSidebarOpen.value = false));

function Examples() {
  return (
    <section>
      <header>
        <h2>Examples</h2>
      </header>
      <ul class="examples">
        {examples.map((example) => (
          <li key={example}>
            <button aria-current={draft.value === example.sql} onClick={() => void openExample(example)}>
              <span class="one-line">{example.title}</span> <small>{example.topic}</small>
            </button>
          </li>
        ))}
      </ul>
      <p class="credit">
        Samples from <a href="https://github.com/vega/vega-datasets">vega-datasets</a>: flights by the US Bureau of
        Transportation Statistics, airports by the FAA, weather by NOAA.
      </p>
    </section>
  );
}

async function switchKeeping(keeps: boolean): Promise<void> {
  stopFeed();
  setLive(false);
  await keepTables(keeps);
  await schemaChanged();
}

function Storage() {
  const usage = memory.value;
  return (
    <footer>
      <p>
        Memory <small>{usage && bytes(usage.used)}</small>
      </p>
      <label>
        Keep tables across reloads
        <input
          type="checkbox"
          role="switch"
          checked={isKept.value !== isSwitching.value}
          aria-busy={isSwitching.value}
          disabled={tasks.value.length > 0}
          onChange={(event) => void switchKeeping(event.currentTarget.checked)}
        />
      </label>
    </footer>
  );
}

export function Sidebar() {
  return (
    <>
      <aside class={isSidebarOpen.value ? 'sidebar open' : 'sidebar'} aria-label="Tables and examples">
        <div>
          <Tables />
          <Examples />
        </div>
        <Storage />
      </aside>
      <div class="scrim" hidden={!isSidebarOpen.value} onClick={() => (isSidebarOpen.value = false)} />
    </>
  );
}
