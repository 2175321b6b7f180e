// Bars and tiles: one value for each pair of labels.

import { count } from '../../format.js';
import type { Column } from '../rows.js';
import { type Axis, type ChartData, type ChartRequest, missingNotes, quantityAxis, ROW_COUNT } from './data.js';
import { labelsOf, magnitudeOf } from './labels.js';
import { COMBINERS, MOST_SERIES } from './spec.js';
import { withStaged } from './staging.js';

const MOST_TEXT_BARS = 60;
/** Bars along numbers or times need no label each. */
const MOST_ORDERED_BARS = 400;
const MOST_TILES_ACROSS = 100;

interface Group {
  /** Places among the labels. */
  first: number;
  second: number;
  /** NaN if no row has a value. */
  amount: number;
  rows: number;
  firstRow: number;
}

/** Further digits of a sum of floats are noise. */
const combined = new Intl.NumberFormat('en', { maximumSignificantDigits: 12 });
const combinedText = (amount: number) => (Number.isSafeInteger(amount) ? count(amount) : combined.format(amount));

export function groupedData({ spec, roles, signal, x, y, color }: ChartRequest & { x: Column }): Promise<ChartData> {
  const { rows } = roles;
  const isBar = spec.form === 'Bar';
  const [second, measure] = isBar ? [color, y] : [y, color];
  const combiner = spec.combiner ?? (measure && roles.isAdditive(measure) ? 'sum' : 'avg');
  const amount = measure ? `if(countIf(isFinite(value)) = 0, nan, ${combiner}If(value, isFinite(value)))` : 'count()';
  const staged = { labels: { x, z: second }, quantities: { value: measure } };

  return withStaged(rows, staged, signal, async (ask) => {
    const isRanking =
      isBar && measure && roles.isRankedBy(measure) && (roles.keys.length > 0 || rows.count <= MOST_TEXT_BARS);
    const mostBars = x.kind === 'category' || (isRanking && !roles.isMonotonic(x)) ? MOST_TEXT_BARS : MOST_ORDERED_BARS;
    const size = measure && magnitudeOf('value');
    const limits = isBar
      ? { most: mostBars, size: amount, sortsBySize: true, isRanking }
      : { most: MOST_TILES_ACROSS, size };
    const firsts = await labelsOf(ask, roles, { staged: 'x', column: x, ...limits });
    const most = isBar ? MOST_SERIES : MOST_TILES_ACROSS;
    const seconds = second && (await labelsOf(ask, roles, { staged: 'z', column: second, most, size }));
    const groups = await ask<Group>(
      `SELECT indexOf({xs:Array(String)}, x) - 1 AS first, indexOf({zs:Array(String)}, z) - 1 AS second, amount, rows, firstRow
       FROM (SELECT x, z, ${amount} AS amount, count() AS rows, min(row) AS firstRow FROM points
             WHERE x IN {xs:Array(String)} AND z IN {zs:Array(String)} GROUP BY x, z)
       ORDER BY first, second`,
      { xs: firsts.keys, zs: seconds?.keys ?? [''] },
    );

    const isCombined = measure && groups.some((group) => group.rows > 1);
    let value: Axis = measure ? quantityAxis(rows, measure) : ROW_COUNT;
    if (isCombined)
      value = { title: `${COMBINERS[combiner]} of ${value.title}`, isWhole: value.isWhole && combiner !== 'avg' };
    const amountText = (group: Group) =>
      measure && (group.rows === 1 || Number.isNaN(group.amount))
        ? rows.text(group.firstRow, measure.index)
        : combinedText(group.amount);
    const tipOf = (group: Group) => [
      firsts.axis.labels?.[group.first] ?? '',
      ...(seconds ? [seconds.axis.labels?.[group.second] ?? ''] : []),
      amountText(group),
      ...(isCombined ? [count(group.rows)] : []),
    ];
    return {
      points: groups.map((group) => ({
        x: group.first,
        ...(isBar ? { y: group.amount, color: group.second } : { y: group.second, color: group.amount }),
        rows: group.rows,
        tip: tipOf(group),
        ...(Number.isNaN(group.amount) && { missing: amountText(group) }),
      })),
      x: firsts.axis,
      ...(isBar || !seconds ? { y: value, color: seconds?.axis } : { y: seconds.axis, color: value }),
      tipTitles: [x.label, ...(second ? [second.label] : []), value.title, ...(isCombined ? [ROW_COUNT.title] : [])],
      notes: [...firsts.notes, ...(seconds?.notes ?? []), ...(await missingNotes(ask, { value: measure }))],
      combiner: isCombined ? combiner : undefined,
    };
  });
}
