// Starts the app, and the service worker that keeps its files for offline use.

import { HeadraceProvider } from 'headrace/react';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { opening } from './database.js';
import { Notes } from './notes.js';

createRoot(document.querySelector('main')!).render(
  <StrictMode>
    <HeadraceProvider db={opening}>
      <Notes />
    </HeadraceProvider>
  </StrictMode>,
);

void navigator.serviceWorker?.register('./offline.js');
