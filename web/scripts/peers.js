// Finds or installs the programs that the package is tested against: Firefox, WebKit, a ClickHouse server, chdb,
// DuckDB and bundlers.

import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';

import { fail, output, run, which } from './shell.js';
import { aptInstall, cache, ensurePackages } from './toolchain.js';

const TPCDS = '1.5.5';
const CHDB_CORE = '26.11.1';
const DUCKDB = '2.0.1';

export function ensureFirefox() {
  const onMac = ['/Applications/Firefox.app/Contents/MacOS/firefox'].find(existsSync);
  const find = () => process.env.FIREFOX_PATH ?? which(['firefox-esr', 'firefox']) ?? onMac;
  if (!find()) aptInstall('--no-install-recommends', 'firefox-esr');
  return find() ?? fail('Install Firefox (Debian: apt install firefox-esr), or set FIREFOX_PATH.');
}

/** WebKitGTK's driver, its small browser, and what gives them a display. Only Linux has them. */
export function ensureWebKit() {
  const find = () => {
    const folders = readdirSync('/usr/lib').flatMap((name) =>
      ['4.1', '4.0'].map((api) => `/usr/lib/${name}/webkit2gtk-${api}`),
    );
    const found = {
      driver: which('WebKitWebDriver'),
      xvfb: which('xvfb-run'),
      browser: which('MiniBrowser', folders.join(path.delimiter)),
    };
    return Object.values(found).every(Boolean) && which('xauth') ? found : undefined;
  };
  if (process.platform !== 'linux') return undefined;
  if (!find()) aptInstall('--no-install-recommends', 'webkit2gtk-driver', 'xvfb', 'xauth');
  return find() ?? fail('Install WebKitGTK (Debian: apt install webkit2gtk-driver xvfb xauth).');
}

/** Debian's package is unpacked and not installed, which would start it as a service. */
export function ensureClickHouse() {
  const into = path.join(cache, 'clickhouse');
  const folders = [path.join(into, 'usr/sbin'), process.env.PATH, '/usr/sbin'];
  const find = () => process.env.CLICKHOUSE_SERVER_PATH ?? which('clickhouse-server', folders.join(path.delimiter));
  // A cache may outlive the machine's libraries.
  const lacksLibraries = find()?.startsWith(into) && output('dpkg-query', ['-s', 'clickhouse-common']) === undefined;
  if ((!find() || lacksLibraries) && aptInstall('--no-install-recommends', 'clickhouse-common')) {
    rmSync(into, { recursive: true, force: true });
    mkdirSync(into, { recursive: true });
    run('apt-get', ['download', '-qq', '-o', 'APT::Sandbox::User=root', 'clickhouse-server'], {}, into);
    run('dpkg-deb', ['--extract', readdirSync(into)[0], '.'], {}, into);
  }
  return (
    find() ?? fail('Install clickhouse-server (Debian: apt install clickhouse-server), or set CLICKHOUSE_SERVER_PATH.')
  );
}

/**
 * Gives a Python, and the environment in which it has this version of a package, installed into the cache.
 * @param {string} folder
 * @param {string} name
 * @param {string} version
 * @param {string[]} beside Other requirements to install with it.
 */
function ensurePythonPackage(folder, name, version, beside = []) {
  const python = which(['python3', 'python']) ?? fail(`The tests against ${folder} need Python 3 with pip.`);
  const into = path.join(cache, `${folder}-${version}`);
  const env = { PYTHONPATH: into };
  if (output(python, ['-c', `from importlib.metadata import version; print(version("${name}"))`], env) !== version) {
    run(python, [
      '-m',
      'pip',
      'install',
      '--quiet',
      '--no-compile',
      '--target',
      into,
      `${name}==${version}`,
      ...beside,
    ]);
  }
  return { python, env };
}

/** chdb is a current ClickHouse, without a server. */
export const ensureChdb = () => ensurePythonPackage('chdb', 'chdb-core', CHDB_CORE);

export const ensureDuckDB = () => ensurePythonPackage('duckdb', 'duckdb', DUCKDB);

/** DuckDB's generator of TPC-DS, which needs the DuckDB of its own version. */
export const ensureTpcds = () =>
  ensurePythonPackage('tpcds', 'duckdb-extension-tpcds', TPCDS, [`duckdb==${TPCDS}`, 'duckdb-extensions']);

const PEERS = {
  node: [ensureDuckDB],
  browser: [ensureFirefox, ensureWebKit],
  servers: [ensureClickHouse, ensureChdb],
  docs: [ensureChdb],
  apps: [ensureClickHouse, () => ensurePackages('tests/apps')],
};

/** Installs what these suites of tests need, or all of them. */
export function ensurePeers(suites = Object.keys(PEERS)) {
  for (const ensure of new Set(suites.flatMap((suite) => PEERS[suite] ?? []))) ensure();
}
