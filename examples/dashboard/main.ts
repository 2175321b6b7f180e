// Starts the dashboard on Headrace.

import { open } from 'headrace';
import { headraceConnector } from 'headrace/mosaic';
import { showDashboard } from './dashboard.js';

const rows = Number(new URLSearchParams(location.search).get('rows')) || 3_000_000;
const status = document.querySelector('output')!;

showDashboard(headraceConnector(open()), { rows, status, parent: document.querySelector('main')! }).catch(
  (error: Error) => {
    status.role = 'alert';
    status.textContent = error.message;
  },
);
