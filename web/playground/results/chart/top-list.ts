// A ranking of pairs: a bar for each row, in the result's order, named by both of its keys.

import type { Column, Rows } from '../rows.js';
import { type ChartData, labelText, quantityAxis } from './data.js';
import { quantityReader } from './quantities.js';
import { MOST_SERIES } from './spec.js';

export function topListData(rows: Rows, first: Column, second: Column, measure: Column): ChartData {
  const pairs = Array.from({ length: rows.count }, (_, row) => [
    labelText(rows, first, row),
    labelText(rows, second, row),
  ]);
  const series = [...new Set(pairs.map(([, label]) => label))];
  const amountAt = quantityReader(rows, measure);
  return {
    points: pairs.map((pair, row) => {
      const text = rows.text(row, measure.index);
      const amount = Number.isFinite(amountAt(row)) ? { y: amountAt(row) } : { y: NaN, missing: text };
      return { x: row, ...amount, color: series.indexOf(pair[1]), rows: 1, tip: [...pair, text] };
    }),
    x: { title: `${first.label} · ${second.label}`, labels: pairs.map((pair) => pair.join(' · ')) },
    y: quantityAxis(rows, measure),
    color: series.length <= MOST_SERIES ? { title: second.label, labels: series } : undefined,
    tipTitles: [first.label, second.label, measure.label],
    notes: [],
  };
}
