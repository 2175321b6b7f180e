// Random expressions of a given kind. In a form, `{kind}` is an expression, and `<a|b>` is a choice.

import { valuesOf } from './tables.js';

const forms = (text) => text.trim().split(/\n\s*/);

const OF_ANY_KIND = forms(`
  if({condition}, {same}, {same})
  multiIf({condition}, {same}, {condition}, {same}, {same})
  CASE WHEN {condition} THEN {same} ELSE {same} END`);

const OF_SCALARS = forms(`
  <coalesce|ifNull|nullIf>({same}, {same})
  CASE WHEN {condition} THEN {same} END
  toNullable({same})
  tuple({same}, {integer}).1`);

const FORMS = {
  integer: forms(`
    ({integer} <+|-|*> {integer})
    ({integer} <+|-|*> {integer})
    <intDiv|modulo>({integer}, <2|3|7|-3|256>)
    <intDivOrZero|moduloOrZero|bitAnd|bitOr|bitXor|least|greatest>({integer}, {integer})
    <abs|negate|sign|bitNot|bitCount|toInt8|toUInt8|toInt32|toUInt32|toInt64|toUInt64>({integer})
    <bitShiftLeft|bitShiftRight>({integer}, <0|1|3|7>)
    <length|lengthUTF8|toInt32OrZero|toUInt8OrNull|cityHash64>({string})
    <position|countSubstrings>({string}, <'a'|'b'|' '>)
    <toYear|toMonth|toDayOfMonth|toDayOfWeek|toDayOfYear|toYYYYMM|toQuarter|toISOWeek>({date})
    <toHour|toMinute|toSecond|toUnixTimestamp|toYYYYMMDD>({time})
    dateDiff(<'day'|'month'|'year'>, {date}, {date})
    <length|arraySum|arrayMax|arrayMin|arrayUniq>({array})
    {array}[<1|2|-1|9>]
    <indexOf|countEqual>({array}, <0|1|7>)
    arrayCount(x -> x > <0|1>, {array})
    transform({integer}, [1, 2], [10, 20], 0)
    toUInt8({condition})`),
  float: forms(`
    ({float} <+|-|*|/> {float})
    ({float} <+|-|*> {integer})
    ({integer} / {integer})
    <abs|negate|floor|ceil|round|trunc|sqrt|toFloat64>({float})
    toFloat64({integer})
    toFloat64({decimal})
    toFloat64OrNull({string})`),
  decimal: forms(`
    ({decimal} <+|-> {decimal})
    (toDecimal64({decimal}, 4) <*|+|/> <2|3|-7>)
    <abs|negate|floor|ceil|round|trunc>({decimal})
    round({decimal}, 1)
    toDecimal128({decimal}, <0|3|10>)`),
  string: forms(`
    concat({string}, {string})
    <lower|upper|trimBoth|trimLeft|reverseUTF8|hex|toString>({string})
    substringUTF8({string}, <1|2|-1|-2|5>, <0|1|3>)
    <leftUTF8|rightUTF8|repeat>({string}, <0|1|2>)
    <replaceAll|replaceOne|replaceRegexpAll>({string}, <'a'|'b'|' '>, <''|'xy'>)
    <least|greatest>({string}, {string})
    toString({integer})
    toString({decimal})
    toString({date})
    toString({time})
    toString({array})
    formatDateTime({time}, <'%Y-%m'|'%H:%i'|'%j'>)
    extract({string}, <'[a-c]+'|'([0-9])'>)`),
  date: forms(`
    <toStartOfMonth|toStartOfYear|toStartOfQuarter>({date})
    toDate({time})
    ({date} <+|-> <1|30|365>)
    <least|greatest>({date}, {date})`),
  time: forms(`
    <toStartOfHour|toStartOfDay|toStartOfMinute|toStartOfFifteenMinutes>({time})
    ({time} <+|-> <1|3600>)
    <least|greatest>({time}, {time})`),
  array: forms(`
    <arraySort|arrayReverseSort|arrayDistinct|arrayReverse|arrayCompact|arrayPopFront|arrayCumSum>({array})
    arrayConcat({array}, {array})
    arraySlice({array}, <1|2|-1>, <1|2>)
    arrayMap(x -> x <+|*|%> <2|3>, {array})
    arrayFilter(x -> x <!=|=> <0|1>, {array})`),
  condition: forms(`
    ({integer} {comparison} {integer})
    ({integer} {comparison} {integer})
    ({float} {comparison} {float})
    ({float} {comparison} {integer})
    ({decimal} {comparison} {decimal})
    ({string} {comparison} {string})
    ({date} {comparison} {date})
    ({time} {comparison} {time})
    ({array} <=|!=> {array})
    ({condition} <AND|OR> {condition})
    ({condition} <AND|OR> {condition} <AND|OR> {condition})
    xor({condition}, {condition})
    (NOT {condition})
    ({scalar} IS <NULL|NOT NULL>)
    ({integer} <BETWEEN|NOT BETWEEN> {integer} AND {integer})
    ({integer} <IN|NOT IN> (<0|1|-1|255>, <2|7|NULL|65535>, <3|100|4294967295>))
    ({string} <IN|NOT IN> (<''|'a'|'né'>, <'ab'|'12'|NULL>))
    ({date} <IN|NOT IN> ('2024-03-01', <'1970-01-01'|'2149-06-06'>))
    (({integer}, {string}) IN ((1, 'a'), (0, ''), (7, 'ab')))
    ({string} <LIKE|NOT LIKE|ILIKE> <'a%'|'%b%'|'_'|'%'|''|'a_c'|'%é'>)
    <startsWith|endsWith|match>({string}, <'a'|''|'c'>)
    <empty|notEmpty>({string})
    <isNaN|isFinite|isInfinite>({float})
    has({array}, <0|1|7>)
    <hasAny|hasAll>({array}, {array})`),
};

export const SCALARS = ['integer', 'integer', 'float', 'decimal', 'string', 'string', 'date', 'time'];
export const KINDS = [...SCALARS, 'array', 'condition'];

const LITERAL_FORMS = {
  float: (value) => `toFloat64(${value})`,
  decimal: (value) => `toDecimal64('${value}', 4)`,
  date: (value) => `toDate(${value})`,
  time: (value) => `toDateTime(${value})`,
  array: (value) => `CAST(${value}, 'Array(Int32)')`,
};

export class Expressions {
  /** Each column has a `name` and a `kind`. */
  constructor(random, columns) {
    this.random = random;
    this.columns = columns;
  }

  /** A column of the kind, or a literal if there is none. */
  column(kind) {
    return this.random.pick(this.columns.filter((column) => column.kind === kind))?.name ?? this.#literal(kind);
  }

  #literal(kind) {
    const value = this.random.pick(valuesOf(kind));
    return LITERAL_FORMS[kind]?.(value) ?? (value.startsWith('-') ? `(${value})` : value);
  }

  of(kind, depth = this.random.below(3)) {
    const { random } = this;
    if (kind === 'scalar') return this.of(random.pick(SCALARS), depth);
    if (kind === 'comparison') return random.pick('= != < <= > >=');
    if (kind === 'condition') return this.fill(random.pick(FORMS.condition), depth - 1);
    if (depth <= 0 || random.chance(20)) return random.chance(80) ? this.column(kind) : this.#literal(kind);
    const general = kind === 'array' ? OF_ANY_KIND : [...OF_ANY_KIND, ...OF_SCALARS];
    return this.fill(
      random.pick(random.chance(20) ? general : FORMS[kind]).replaceAll('{same}', `{${kind}}`),
      depth - 1,
    );
  }

  /** `{kind:column}` asks for a bare column. */
  fill(form, depth = this.random.below(2)) {
    return form
      .replace(/<([^<>]*\|[^<>]*)>/g, (_, choices) => this.random.pick(choices.split('|')))
      .replace(/\{(\w+)(:column)?\}/g, (_, kind, isBare) => (isBare ? this.column(kind) : this.of(kind, depth)));
  }
}
