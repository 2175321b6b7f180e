// What the hunt runs in a tab.

import { deleteDatabase, open } from '/pkg/index.js';

import { check, checkMigrated, MEMORY_LIMIT, work } from './workload.js';

const persist = 'hunt';
let opening;

export function start({ threads, ...plan }) {
  const report = (event) => console.log(JSON.stringify(event));
  const onDownload = ({ loadedBytes, totalBytes }) => loadedBytes === totalBytes && report({ phase: 'open' });
  opening = open({ persist, threads, memoryLimit: MEMORY_LIMIT, onDownload });
  opening
    .then((db) => work(db, plan, report))
    .catch((error) => error.type === 'ABORTED' || report({ fault: error.message }));
}

export const close = async () => (await opening).close();

export async function isLeader() {
  const mark = crypto.randomUUID();
  const { held } = await navigator.locks.request(mark, () => navigator.locks.query());
  const holderOf = (name) => held.find((lock) => lock.name === name)?.clientId;
  return holderOf(mark) === holderOf(`headrace/${persist}`);
}

const folderAt = async (parent, name) => (await parent).getDirectoryHandle(name, { create: true });

export async function copyOldFormat() {
  const folder = await folderAt(folderAt(navigator.storage.getDirectory(), 'headrace'), persist);
  for (const name of ['log-a', 'log-b']) {
    const file = await (await folder.getFileHandle(name, { create: true })).createWritable();
    await file.write(await (await fetch(`/tests/saved/version-1/${name}`)).arrayBuffer());
    await file.close();
  }
}

export async function checkAndDelete({ outcomes, probe }) {
  const db = await open({ persist, threads: 1 });
  const faults = [...(await check(db, outcomes)), ...(await checkMigrated(db, probe))];
  await db.close();
  await deleteDatabase(persist);
  return faults;
}
