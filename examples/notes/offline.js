// The service worker. The build puts the list of the app's files before this, as FILES. Their names hold their hashes.
/* global FILES */

const CACHE = `notes ${FILES.join()}`;

self.addEventListener('install', (event) =>
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(['./', ...FILES]))),
);

self.addEventListener('activate', (event) => {
  const isOutdated = (name) => name.startsWith('notes ') && name !== CACHE;
  event.waitUntil(
    caches.keys().then((names) => Promise.all(names.filter(isOutdated).map((name) => caches.delete(name)))),
  );
});

self.addEventListener('fetch', (event) => {
  const kept = caches.match(event.request, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
});
