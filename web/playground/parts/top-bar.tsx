// The name, the engine's threads and the theme.

import { effect } from '@preact/signals';
import type { Info } from 'headrace';
import { Cpu, Moon, PanelLeft, Sun, SunMoon } from 'lucide-preact';

import { counted } from '../format.js';
import { engine } from '../state/database.js';
import { stored } from '../state/stored.js';
import { isSidebarOpen } from '../state/view.js';
import { Menu } from './menu.js';

const THEMES = {
  system: { Icon: SunMoon, next: 'light' },
  light: { Icon: Sun, next: 'dark' },
  dark: { Icon: Moon, next: 'system' },
} as const;

const theme = stored<keyof typeof THEMES>('theme', 'system');
effect(() => void (document.documentElement.dataset.theme = theme.value));

function Threads({ info }: { info: Info }) {
  const label = counted(info.threads, 'thread') + (crossOriginIsolated ? '' : ' (not isolated)');
  return (
    <Menu label={label} icon={<Cpu />} isWide keepsLabel>
      <div class="menu-note">
        <p>The engine runs in this tab, as WebAssembly. Your files and queries are sent nowhere.</p>
        <p>{info.reason ? `${info.reason}.` : `Queries run on up to ${counted(info.threads, 'thread')}.`}</p>
        {!crossOriginIsolated && (
          <>
            <p>Everything works on one thread. To use more, the host must send these headers:</p>
            <pre>{'Cross-Origin-Opener-Policy: same-origin\nCross-Origin-Embedder-Policy: require-corp'}</pre>
          </>
        )}
      </div>
    </Menu>
  );
}

export function TopBar() {
  const [{ Icon, next }, info] = [THEMES[theme.value], engine.value];
  return (
    <header class="top-bar">
      <button
        class="icon-button drawer-toggle"
        aria-label="Tables and examples"
        aria-expanded={isSidebarOpen.value}
        onClick={() => (isSidebarOpen.value = !isSidebarOpen.value)}
      >
        <PanelLeft />
      </button>
      <img src={new URL('../icon.svg', import.meta.url).href} alt="" width={24} height={24} />
      <h1>Headrace</h1>
      <p class="tagline">ClickHouse’s SQL, running in this tab</p>
      <span class="spacer" />
      {info instanceof Error ? (
        <small>The engine did not start</small>
      ) : info ? (
        <Threads info={info} />
      ) : (
        <small>Starting…</small>
      )}
      <button
        class="icon-button"
        aria-label={`Theme: ${theme.value}`}
        title={`Theme: ${theme.value}`}
        onClick={() => (theme.value = next)}
      >
        <Icon />
      </button>
    </header>
  );
}
