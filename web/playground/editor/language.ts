// SQL's words, and the colours of its tokens.

import { HighlightStyle, StreamLanguage, type StringStream } from '@codemirror/language';
import { tags } from '@lezer/highlight';

import { type LexerState, readToken, startState } from './lexer.js';

export const KEYWORDS = `
  ADD ALIAS ALL ALTER AND ANTI ANY ARRAY AS ASC ASOF BETWEEN BY CASE CAST COLUMN CREATE CROSS CUBE CURRENT DATABASE DEFAULT
  DELETE DESC DESCRIBE DISTINCT DROP ELSE END ENGINE EXCEPT EXCHANGE EXISTS EXPLAIN FILL FINAL FOLLOWING FORMAT FROM FULL
  FUNCTION GROUP GROUPING HAVING IF ILIKE IN INNER INSERT INTERPOLATE INTERSECT INTERVAL INTO IS JOIN LEFT LIKE LIMIT
  MATERIALIZED MODIFY NATURAL NOT NULLS OFFSET ON OPTIMIZE OR ORDER OUTER OVER PARTITION POPULATE PRECEDING PREWHERE PRIMARY QUALIFY
  RANGE RECURSIVE RENAME REPLACE RETURNING RIGHT ROLLUP ROW ROWS SAMPLE SELECT SEMI SET SETS SETTINGS SHOW STEP SUMMARIZE TABLE TABLES TEMPORARY THEN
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

const WORD_STYLES = new Map([
  // Case is ignored, and `date` is more often a column than a type.
  ...TYPES.filter((type) => type !== 'Date').map((type) => [type.toUpperCase(), 'typeName'] as const),
  ...KEYWORDS.map((keyword) => [keyword, 'keyword'] as const),
  ...['TRUE', 'FALSE', 'NULL'].map((word) => [word, 'atom'] as const),
]);

const STYLES = { quotedName: 'quotedName', string: 'string', number: 'number', comment: 'comment', data: 'string' };

function styleOfNext(stream: StringStream, state: LexerState): string | null {
  const kind = readToken(stream, state);
  if (kind === 'mark') return 'punctuation';
  if (kind !== 'word') return kind ? STYLES[kind] : null;
  return WORD_STYLES.get(stream.current().toUpperCase()) ?? (stream.peek() === '(' ? 'call' : null);
}

export function sqlLanguage(isStandard: boolean): StreamLanguage<LexerState> {
  return StreamLanguage.define({
    name: 'sql',
    startState: () => startState(isStandard),
    token: styleOfNext,
    tokenTable: { call: tags.function(tags.variableName), quotedName: tags.special(tags.name) },
    languageData: {
      commentTokens: { line: '--', block: { open: '/*', close: '*/' } },
      closeBrackets: { brackets: ['(', '[', '{', "'", '"', '`'] },
    },
  });
}

export const highlightStyle = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--code-keyword)' },
  { tag: tags.string, color: 'var(--code-string)' },
  { tag: [tags.number, tags.atom], color: 'var(--code-number)' },
  { tag: tags.typeName, color: 'var(--code-type)' },
  { tag: tags.function(tags.variableName), color: 'var(--code-call)' },
  { tag: tags.punctuation, color: 'var(--muted)' },
  { tag: tags.comment, color: 'var(--faint)' },
]);
