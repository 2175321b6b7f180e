// The differences from ClickHouse that generated queries meet. docs/differences.md lists each.

import { difference } from './answers.js';

const rewritten = (answer, rewrite) => (answer.error ? answer : { text: rewrite(answer.text) });

/** Whether the answers are the same once both are rewritten. */
const sameAfter = ({ theirs, ours, isOrdered }, rewrite) =>
  !difference(rewritten(theirs, rewrite), rewritten(ours, rewrite), isOrdered);

const withoutNullable = (text) => text.replace(/Nullable\((\w+(?:\([^)]*\))?)\)/g, '$1');

const DIFFERENCES = {
  'a constant key is not Nullable': (found) =>
    /(ROLLUP|CUBE).*group_by_use_nulls/.test(found.sql) && sameAfter(found, withoutNullable),
  'a key is simplified': ({ sql }) =>
    /(tuple\(|ifNull|coalesce|NULL\)).*(WITH (TOTALS|ROLLUP|CUBE)|GROUP BY ALL)/.test(sql),
  'intDiv keeps the sign of a narrow operand': ({ sql }) => /intDivOrZero|intDiv\(.*, -3\)/.test(sql),
  'IN does not round a decimal': ({ sql }) => /(c4|toDecimal).* IN \(SELECT/.test(sql),
};

/** The name of the difference, or nothing. */
export function documentedAs(found) {
  return Object.keys(DIFFERENCES).find((name) => DIFFERENCES[name](found));
}
