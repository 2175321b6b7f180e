// What the page is showing.

import { signal } from '@preact/signals';

import type { ChartSpec } from '../results/chart/spec.js';

export const TABS = ['Table', 'Chart', 'Syntax', 'Plan', 'Pipeline', 'Timeline'] as const;
export type Tab = (typeof TABS)[number];

export const tab = signal<Tab>('Table');

/** It lasts until another statement gives a result. */
export const chosenChart = signal<ChartSpec | undefined>(undefined);

/** The place in the step-through. Without one, the pipeline shows its totals. */
export const frameIndex = signal<number | undefined>(undefined);

export const selectedStep = signal<number | undefined>(undefined);

/** On a narrow screen, where the sidebar is a drawer. */
export const isSidebarOpen = signal(false);

export const isEditorHidden = signal(false);
