// A first guess at the chart that suits a result.

import type { Column } from '../rows.js';
import { isIdentifier, LONGEST_TOP_LIST, type Roles } from './roles.js';
import { type ChartSpec, fits, type Form, forms, MOST_SERIES, SERIES, type Slot } from './spec.js';

const MOST_COMPARED_LABELS = 100;

const isContinuous = (column: Column) => column.kind !== 'category' && !isIdentifier(column);

/** The one that is best for the axis comes first: a time or a number before text, and many values before few. */
function keysByFitness(roles: Roles): Column[] {
  const [first, second] = roles.keys;
  if (!second) return roles.keys;
  const isSeries = (column: Column) => roles.distinct(column) <= MOST_SERIES;
  if (isContinuous(first) !== isContinuous(second)) return isContinuous(first) ? [first, second] : [second, first];
  const swaps = isContinuous(first)
    ? roles.distinct(second) > roles.distinct(first)
    : isSeries(first) && !isSeries(second);
  return swaps && first.kind !== 'time' ? [second, first] : [first, second];
}

/** The best use of this form, if the result has the columns for it. */
export function specFor(roles: Roles, form: Form): ChartSpec | undefined {
  const { rows, measures, dimensions } = roles;
  const keys = keysByFitness(roles);
  const hasFewValues = (column: Column) => {
    const values = roles.distinct(column);
    return values > 1 && values <= MOST_SERIES && values < rows.count;
  };

  function preferred(slot: Slot): Column[] {
    if (slot === SERIES) {
      const texts = dimensions.filter(({ kind }) => kind === 'category');
      // Lines of different keys must not be joined, nor the places of a top list combined, however many there are.
      const needsKey = form === 'Line' || measures.some((measure) => roles.isTopListOfPairs(measure));
      return [...keys.slice(1).filter((key) => needsKey || hasFewValues(key)), ...texts.filter(hasFewValues)];
    }
    if (form === 'Histogram' || slot.kinds.length === 1) return slot.without ? measures : [...measures, ...dimensions];
    const others = slot.kinds.flatMap((kind) => dimensions.filter((column) => column.kind === kind));
    if (form !== 'Scatter') return [...keys, ...others, ...measures];
    const times = others.filter(({ kind }) => kind === 'time');
    return measures.length > 1 ? [...times, ...measures] : [...others, ...measures];
  }

  const spec: ChartSpec = { form };
  for (const slot of forms[form]) {
    const isFree = ({ label, kind }: Column) => label !== spec.x && label !== spec.y && slot.kinds.includes(kind);
    spec[slot.channel] = preferred(slot).find(isFree)?.label;
  }
  return fits(rows, spec) ? spec : undefined;
}

/** For a result with a row for each key, as GROUP BY gives. */
function formOfGroups(roles: Roles): Form {
  const { rows, measures } = roles;
  const [axis, series] = keysByFitness(roles);
  const across = roles.distinct(axis);
  if (series && roles.distinct(series) > MOST_SERIES) {
    const isDense = across <= MOST_COMPARED_LABELS && across * roles.distinct(series) < 2 * rows.count;
    if (isDense) return 'Heatmap';
  }
  if (!isContinuous(axis)) return across > MOST_COMPARED_LABELS && measures.length > 1 ? 'Scatter' : 'Bar';
  const isSorted = measures.some((measure) => roles.isRankedBy(measure)) || (roles.hasOrderBy && !series);
  return isSorted && rows.count <= LONGEST_TOP_LIST && !roles.isMonotonic(axis) ? 'Bar' : 'Line';
}

function suggestedForm(roles: Roles): Form {
  const { measures, dimensions, keys } = roles;
  const text = dimensions.find(({ kind }) => kind === 'category');
  if (measures.length === 0) return text ? 'Bar' : 'Histogram';
  if (keys.length > 0) return formOfGroups(roles);
  if (dimensions.some(({ kind }) => kind === 'time')) return 'Scatter';
  if (text && (measures.length === 1 || roles.distinct(text) <= MOST_COMPARED_LABELS)) return 'Bar';
  if (measures.length === 1) return dimensions.length > 0 ? 'Bar' : 'Histogram';
  const [first] = measures;
  const isAxis = dimensions.length === 0 && roles.isMonotonic(first) && roles.distinct(first) === roles.sampleSize;
  return isAxis ? 'Line' : 'Scatter';
}

export const suggestSpec = (roles: Roles): ChartSpec | undefined => specFor(roles, suggestedForm(roles));
