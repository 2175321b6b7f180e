// A component under StrictMode whose query the tests of `headrace/react` change. They bundle this file.

import { createElement, StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { open, sql } from '/pkg/index.js';
import { HeadraceProvider, useQuery } from '../../../pkg/react.js';

export { sql };
export const opening = open({ threads: 1 });
export const renders = [];

function Shown({ query }) {
  const { rows, error, isLoading } = useQuery(query());
  renders.push(JSON.stringify({ rows, error: error?.type, isLoading }));
  return createElement('output', null, renders.at(-1));
}

const root = createRoot(document.body.appendChild(document.createElement('div')));

/** `query` makes a new fragment in each render, as an app would. */
export const show = (query) =>
  root.render(
    createElement(StrictMode, null, createElement(HeadraceProvider, { db: opening }, createElement(Shown, { query }))),
  );
