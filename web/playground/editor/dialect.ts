// The standard dialect, as far as highlighting needs to know it.

import { SQLDialect } from '@codemirror/lang-sql';
import { HighlightStyle } from '@codemirror/language';
import { tags } from '@lezer/highlight';

export const KEYWORDS = `
  ADD ALIAS ALL ALTER AND ANTI ANY ARRAY AS ASC ASOF BETWEEN BY CASE CAST COLUMN CREATE CROSS CUBE CURRENT DATABASE DEFAULT
  DELETE DESC DESCRIBE DISTINCT DROP ELSE END ENGINE EXCEPT EXCHANGE EXISTS EXPLAIN FILL FINAL FOLLOWING FORMAT FROM FULL
  FUNCTION GROUP GROUPING HAVING IF ILIKE IN INNER INSERT INTERPOLATE INTERSECT INTERVAL INTO IS JOIN LEFT LIKE LIMIT
  MATERIALIZED MODIFY NOT NULLS OFFSET ON OPTIMIZE OR ORDER OUTER OVER PARTITION POPULATE PRECEDING PREWHERE PRIMARY QUALIFY
  RANGE RECURSIVE RENAME REPLACE RIGHT ROLLUP ROW ROWS SELECT SEMI SET SETS SETTINGS SHOW STEP TABLE TABLES TEMPORARY THEN
  TIES TO TOTALS TRUNCATE UNBOUNDED UNION UPDATE USE USING VALUES VIEW WHEN WHERE WINDOW WITH`
  .trim()
  .split(/\s+/);

export const TYPES = `
  UInt8 UInt16 UInt32 UInt64 UInt128 UInt256 Int8 Int16 Int32 Int64 Int128 Int256 Float32 Float64 Decimal Bool String
  FixedString Date Date32 DateTime DateTime64 UUID IPv4 IPv6 Enum8 Enum16 Array Tuple Map Nullable LowCardinality
  AggregateFunction SimpleAggregateFunction Memory MergeTree ReplacingMergeTree SummingMergeTree AggregatingMergeTree
  CollapsingMergeTree VersionedCollapsingMergeTree`
  .trim()
  .split(/\s+/);

export const dialect = SQLDialect.define({
  keywords: KEYWORDS.join(' ').toLowerCase(),
  // The tokenizer ignores case, and `date` is more often a column than a type.
  types: TYPES.filter((type) => type !== 'Date' && type !== 'Array')
    .join(' ')
    .toLowerCase(),
  backslashEscapes: false,
  hashComments: true,
  doubleDollarQuotedStrings: true,
  identifierQuotes: '`"',
});

export const highlightStyle = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--code-keyword)' },
  { tag: tags.string, color: 'var(--code-string)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--code-number)' },
  { tag: tags.typeName, color: 'var(--code-type)' },
  { tag: [tags.operator, tags.punctuation], color: 'var(--muted)' },
  { tag: tags.comment, color: 'var(--faint)' },
]);
