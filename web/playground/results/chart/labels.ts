// Which values of a column get a place on an axis or a colour, and in what order.

import { count } from '../../format.js';
import type { Column } from '../rows.js';
import { type Axis, labelText } from './data.js';
import { quantityReader } from './quantities.js';
import type { Roles } from './roles.js';
import type { Ask } from './staging.js';

export interface LabelRequest {
  /** The name that the column was staged under. */
  staged: string;
  column: Column;
  most: number;
  /** An aggregate of a label's rows, by which the largest are kept. Without one, the most frequent are. */
  size?: string;
  /** Text that the result did not sort is then sorted by size, and otherwise by the alphabet. */
  sortsBySize?: boolean;
  /** The result is a top list, so its first rows are kept, as they are. */
  isRanking?: boolean;
}

export interface Labels {
  /** As they were staged. */
  keys: string[];
  axis: Axis;
  notes: string[];
}

interface Label {
  key: string;
  firstRow: number;
  size: number;
}

/** A size for labels whose rows have a staged quantity. */
export const magnitudeOf = (quantity: string): string => `sumIf(abs(${quantity}), isFinite(${quantity}))`;

const alphabet = new Intl.Collator('en', { numeric: true });

/** NaN comes last. */
const ascending = (a: number, b: number) => Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || a - b || 0;

export async function labelsOf(ask: Ask, roles: Roles, request: LabelRequest): Promise<Labels> {
  const { staged, column, most, size, sortsBySize, isRanking } = request;
  const groups = `
    SELECT ${staged} AS key, min(row) AS firstRow, ${size ?? 'count()'} AS size, max(row) - firstRow + 1 = count() AS isRun
    FROM points GROUP BY key`;
  const [{ total, areRuns }] = await ask<{ total: number; areRuns: number }>(
    `SELECT count() AS total, min(isRun) AS areRuns FROM (${groups})`,
  );
  const labels = await ask<Label>(`${groups} ORDER BY ${isRanking ? '' : 'abs(size) DESC,'} firstRow LIMIT ${most}`);

  const isText = column.kind === 'category';
  const quantityAt = quantityReader(roles.rows, column);
  const byQuantity = (a: Label, b: Label) => ascending(quantityAt(a.firstRow), quantityAt(b.firstRow));
  if (isRanking || (roles.hasOrderBy && (isText || areRuns))) labels.sort((a, b) => a.firstRow - b.firstRow);
  else if (!isText) labels.sort(byQuantity);
  else labels.sort((a, b) => (sortsBySize ? ascending(-a.size, -b.size) : 0) || alphabet.compare(a.key, b.key));

  const which = isRanking ? `first ${most}` : `${most} ${size ? 'largest' : 'most frequent'}`;
  return {
    keys: labels.map(({ key }) => key),
    axis: {
      title: column.label,
      labels: labels.map(({ firstRow }) => labelText(roles.rows, column, firstRow)),
      isAscending:
        !isText && total <= most && labels.every((label, at) => at === 0 || byQuantity(labels[at - 1], label) <= 0),
    },
    notes: total > most ? [`The ${which} of ${count(total)} values of ${column.label}.`] : [],
  };
}
