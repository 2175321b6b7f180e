// Tables, examples and settings. On a narrow screen it is a drawer.

import { isSidebarOpen } from '../state/view.js';
import { examples, isShown, openExample } from './examples.js';
import { Settings } from './settings.js';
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
            <button aria-current={isShown(example)} onClick={() => void openExample(example)}>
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

export function Sidebar() {
  return (
    <>
      <aside class={isSidebarOpen.value ? 'sidebar open' : 'sidebar'} aria-label="Tables and examples">
        <div>
          <Tables />
          <Examples />
        </div>
        <Settings />
      </aside>
      <div class="scrim" hidden={!isSidebarOpen.value} onClick={() => (isSidebarOpen.value = false)} />
    </>
  );
}
