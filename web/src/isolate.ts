// Makes a page cross-origin isolated where its host sets no headers, so that the engine gets its threads.
//
// In a page this script registers itself as a service worker, and reloads the page once. As that worker it adds the
// headers to what the page loads.

/** TypeScript has these only among the types of workers, which clash with those of pages. */
interface ServiceWorkerScope {
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
}

interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const RELOADED = 'headrace-isolate';

function isolated(response: Response): Response {
  // A redirect that the browser follows by itself has nothing to add to.
  if (response.status === 0) return response;
  const headers = new Headers(response.headers);
  headers.set('Cross-Origin-Opener-Policy', 'same-origin');
  headers.set('Cross-Origin-Embedder-Policy', 'require-corp');
  return new Response(response.body, { status: response.status, statusText: response.statusText, headers });
}

function serve(scope: ServiceWorkerScope): void {
  scope.addEventListener('install', () => void scope.skipWaiting());
  scope.addEventListener('activate', (event) => event.waitUntil(scope.clients.claim()));
  scope.addEventListener('fetch', (event) => {
    // Only what starts a page or a worker needs them. All else goes to the network untouched.
    const needsHeaders = ['document', 'iframe', 'worker', 'sharedworker'].includes(event.request.destination);
    if (needsHeaders) event.respondWith(fetch(event.request).then(isolated));
  });
}

async function register(script: string): Promise<void> {
  if (crossOriginIsolated) return sessionStorage.removeItem(RELOADED);
  // Where it does not work, as in a frame, the page goes on with one thread rather than reload for ever.
  if (!navigator.serviceWorker || sessionStorage.getItem(RELOADED)) return;
  // An app's own service worker would be replaced.
  const present = (await navigator.serviceWorker.getRegistration())?.active?.scriptURL;
  if (present && present !== script)
    return console.warn('Headrace does not isolate a page that has another service worker');
  await navigator.serviceWorker.register(script);
  await navigator.serviceWorker.ready;
  sessionStorage.setItem(RELOADED, 'yes');
  location.reload();
}

if (typeof document === 'undefined') serve(globalThis as unknown as ServiceWorkerScope);
else register((document.currentScript as HTMLScriptElement).src).catch(console.warn);
