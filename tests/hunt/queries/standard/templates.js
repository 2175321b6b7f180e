// The expressions of standard SQL, by the letter of their type: integer, numeric, float, string, date, timestamp and
// boolean.
//
// `$i` is any integer expression, and so on. `$_` is an expression of one type, the same throughout the template.
// `@k` is a column, `#` a small number, and `{a;b}` one of the choices.

/**
 * @param {string} text
 * @returns {string[]}
 */
const lines = (text) => text.trim().split(/\s*\n\s*/);

const COMPARE = '{=;<>;<;<=;>;>=}';
const INTERVAL = "INTERVAL '{1;2;13;30;-1}' {YEAR;MONTH;DAY;HOUR;MINUTE;SECOND}";
const FIELD = '{year;quarter;month;week;day;dow;isodow;doy;isoyear;decade;century}';

/** For any type. `$_` is that type. */
export const GENERIC = lines(`
  coalesce($_, $_)
  nullif($_, $_)
  {least;greatest}($_, $_)
  CASE WHEN $b THEN $_ END
  CASE WHEN $b THEN $_ WHEN $b THEN $_ ELSE $_ END
  CASE $i WHEN $i THEN $_ WHEN # THEN $_ END
`);

/** @type {Record<string, string[]>} */
export const SCALARS = {
  i: lines(`
    ($i {+;-;*} $i)
    ($i % {2;3;-7})
    mod($i, nullif($i, 0))
    (- $i)
    abs($i)
    ($i {&;|} $i)
    (@k {<<;>>} #)
    (~ $i)
    {length;char_length;bit_length;ascii}($s)
    position($s IN $s)
    strpos($s, $s)
    CAST({$n;$i} AS {INTEGER;BIGINT;SMALLINT})
    CAST($b AS INTEGER)
    CAST({sign;floor;ceil;round;trunc}($n) AS BIGINT)
    CAST(extract(${FIELD} FROM {$d;$t}) AS INTEGER)
    CAST(date_part('{hour;minute;year}', $t) AS INTEGER)
    ($d - $d)
    cardinality({regexp_split_to_array($s, 'b');array_cat(ARRAY[$i], ARRAY[$i])})
    (ARRAY[$i, $i, $i])[{1;3;4;0;@k}]
    array_position(ARRAY[$i, $i, 1], $i)
    array_length(string_to_array($s, '{,;b}'), 1)
    json_array_length(CAST('[1, [2], 3]' AS JSON))
  `),
  n: lines(`
    ($n {+;-;*} {$n;$i})
    ($n % {2;0.3})
    {abs;floor;ceil;round;trunc}($n)
    {round;trunc}($n, {0;1;-1})
    CAST({$i;$n;@f} AS DECIMAL(18, {0;1;3}))
    coalesce($n, $i)
  `),
  f: lines(`
    ($f {+;-;*} {$f;$i;$n})
    ({$f;$n} / nullif({$f;$i;$n}, 0) * CAST(1 AS DOUBLE PRECISION))
    CAST({$i;$n} AS DOUBLE PRECISION)
    {abs;floor;ceil;sin;atan;cbrt;degrees}($f)
    {sqrt;ln;log;log10}(abs($f) + 1)
    power(@k, #)
    (@k ^ 2)
    CAST(extract(epoch FROM {$d;$t;$t - $t}) AS DOUBLE PRECISION)
    CAST(extract({day;hour;minute} FROM $t - $t) AS DOUBLE PRECISION)
  `),
  s: lines(`
    ($s || {$s;$s;$i;@n;$d})
    concat($s, {$s;$i;@n;$d})
    concat_ws({'-';$s}, $s, {$s;$i})
    {upper;lower;reverse;trim;ltrim;rtrim;md5}($s)
    {substring;substr}($s, {#;@k;-2}{;, #})
    substring($s FROM # FOR #)
    {left;right}($s, {#;-1;-2;@k})
    {lpad;rpad}($s, {#;7}, '{*;é-}')
    trim({BOTH;LEADING;TRAILING} '{a;ë ;źŁ}' FROM $s)
    replace($s, $s, $s)
    translate($s, '{aë;ó,b}', '{x;éyz}')
    repeat($s, {#;-1})
    split_part($s, '{,;b;ó}', {1;2;4;-1})
    overlay($s PLACING $s FROM {1;2;9}{; FOR #})
    chr(@k + {65;233;26085})
    regexp_replace($s, '{[a-z];(.)(.);^.;,+;ë$}', '{x;<>;}'{;, 'g';, 'i';, 'gi'})
    regexp_replace($s, '(.)(.)', '\\2\\1')
    CAST({$i;@n;$d;$t;$b} AS VARCHAR)
    (string_to_array($s, ','))[{1;2;5}]
    (regexp_split_to_array($s, '[,b]'))[{1;2}]
    array_to_string({ARRAY[$s, $s];ARRAY[@n, @n];ARRAY[$d, $d];array_sort(ARRAY[$s, $s]);array_prepend($i, ARRAY[$i]);(ARRAY[$s, $s, $s])[2:3];array_append(ARRAY[$s], $s);ARRAY[$s] || ARRAY[$s]}, '/')
    (CAST(@j AS JSON) {;-> 'b' }->> {'a';'b';0;1;-1})
    CAST(CAST(@j AS JSON) -> {'a';'b';2} AS VARCHAR)
  `),
  d: lines(`
    ($d {+;-} {#;@k;365})
    CAST($t AS DATE)
    CAST(date_trunc('{year;quarter;month;week}', {$d;$t}) AS DATE)
    make_date({1900;2024}, @k + 1, 28)
  `),
  t: lines(`
    ({$t;$d} {+;-} ${INTERVAL})
    ($t + INTERVAL '{1 day 2 hours;90 minutes;1 year 1 month}')
    ($t + @k * INTERVAL '1' {DAY;HOUR})
    ($t + ($t - $t))
    date_trunc('{year;month;week;day;hour;minute;second}', $t)
    CAST($d AS TIMESTAMP)
  `),
  b: lines(`
    ($_ ${COMPARE} $_)
    ($_ ${COMPARE} $_)
    ({$i;$n} ${COMPARE} {$n;$f})
    ($d ${COMPARE} $t)
    ($t - $t {<;>} INTERVAL '{1;30}' {DAY;MINUTE})
    ($b {AND;OR} $b)
    (NOT $b)
    (NOT $_ IS NULL)
    ($_ IS {;NOT }NULL)
    ($b IS {;NOT }{TRUE;FALSE;UNKNOWN})
    ($_ IS {;NOT }DISTINCT FROM $_)
    ($_ {;NOT }BETWEEN $_ AND $_)
    ($_ {;NOT }IN ($_, $_{;, NULL}))
    ($i {;NOT }IN (#, #{;, NULL}))
    (($i, $s) {=;<>;<} ($i, $s))
    ($s {LIKE;NOT LIKE;ILIKE} '{a%;%ë;_o_;%b%;ŁÓ%;___}')
    ($s LIKE '%!{%;_}%' ESCAPE '!')
    ($s {~;!~} '{^a.*$;^[A-Z].+$;^...$}')
    ($s SIMILAR TO '{(a|ab);[a-z]+}')
    starts_with($s, $s)
    (ARRAY[$i, #] {@>;<@;&&} ARRAY[$i, #])
    ($i {= ANY;<> ALL} (ARRAY[$i, #]))
  `),
};

/** Over the table z, which `$b` may tie to the outer query. */
export const SUBQUERIES = lines(`
  ({;NOT }EXISTS (SELECT 1 FROM t3 AS z WHERE $b))
  ({;NOT }EXISTS (SELECT 1 FROM t3 AS z WHERE z.k = x.k AND $b))
  (x.k {;NOT }IN (SELECT z.k FROM t3 AS z{; WHERE $b}))
  (x.s {;NOT }IN (SELECT z.s FROM t3 AS z{; WHERE z.k = x.k}))
  (x.i ${COMPARE} {ANY;ALL} (SELECT z.i FROM t3 AS z{; WHERE $b}))
  ((SELECT count(*) FROM t3 AS z WHERE {z.k = x.k;z.i < x.i;$b}) ${COMPARE} #)
  ((SELECT {min;max;sum}(z.i) FROM t3 AS z{; WHERE z.k = x.k; WHERE $b}) ${COMPARE} $i)
  ((SELECT z.s FROM t3 AS z WHERE {z.k = x.k;$b} ORDER BY z.id LIMIT 1) ${COMPARE} $s)
`);

const FILTER = '{;;; FILTER (WHERE $b)}';

/** Those that windows take too. */
export const FOLDS = lines(`
  count(*)${FILTER}
  count($_)${FILTER}
  {min;max}({$i;$n;$f;$s;$d;$t})${FILTER}
  {sum;avg}({$i;$n;@f})${FILTER}
  {bool_and;bool_or}($b)${FILTER}
  {stddev;stddev_pop;var_samp;var_pop;variance}({@i;@n;@k})${FILTER}
  {bit_and;bit_or}($i)
`);

export const AGGREGATES = [
  ...FOLDS,
  ...lines(`
    count(DISTINCT $_)${FILTER}
    {sum;avg}(DISTINCT {$i;$n})
    {corr;covar_pop;covar_samp;regr_slope;regr_intercept;regr_count;regr_avgx}(@i, @k)
    string_agg(x.s, ',' ORDER BY x.s{; DESC})${FILTER}
    string_agg(DISTINCT x.s, '' ORDER BY x.s)
    array_to_string(array_agg(x.i ORDER BY x.i{; DESC}), ',')
    percentile_cont({0;0.25;0.5;1}) WITHIN GROUP (ORDER BY {@i;@f}{; DESC})
    percentile_disc({0;0.25;0.5;1}) WITHIN GROUP (ORDER BY {$i;$s;$d})${FILTER}
    (array_agg($_)${FILTER} IS NULL)
    array_length(array_agg($_)${FILTER}, 1)
    (array_agg($_ ORDER BY x.id)${FILTER})[{1;2}]
    string_agg($s, '{,;é}' ORDER BY @k DESC NULLS LAST, x.id)
    CAST(extract(epoch FROM {min;max;avg}($t - $t)) AS DOUBLE PRECISION)
    {regr_sxx;regr_syy;regr_sxy;regr_r2;regr_avgy}({@n;@g}, {@i;@n})
    mode() WITHIN GROUP (ORDER BY {@k;@s})
  `),
];

const PARTITION = '{;PARTITION BY @k ;PARTITION BY @b }';
const TOTAL_ORDER = `${PARTITION}ORDER BY {;@s NULLS FIRST, ;@i DESC NULLS LAST, }x.id`;
const WITH_TIES = `${PARTITION}ORDER BY {@k;@i DESC NULLS FIRST;@n}`;
const FRAME =
  'BETWEEN {UNBOUNDED PRECEDING AND CURRENT ROW;1 PRECEDING AND 1 FOLLOWING;2 PRECEDING AND 1 PRECEDING;1 FOLLOWING AND UNBOUNDED FOLLOWING}';

/** `$a` is one of FOLDS. */
export const WINDOWS = lines(`
  {row_number();ntile(3)} OVER (${TOTAL_ORDER})
  {rank;dense_rank;percent_rank;cume_dist}() OVER (${WITH_TIES})
  {lag;lead}($_{;, 2;, 1, $_}) OVER (${TOTAL_ORDER})
  {first_value($_);last_value($_);nth_value($_, 2)} OVER (${TOTAL_ORDER}{; ROWS ${FRAME}})
  $a OVER (${PARTITION})
  $a OVER (${WITH_TIES})
  $a OVER (${TOTAL_ORDER} ROWS ${FRAME})
  $a OVER (${WITH_TIES} {RANGE;GROUPS} ${FRAME})
  $a OVER (ORDER BY {@t;@d} RANGE BETWEEN INTERVAL '{1;40}' DAY PRECEDING AND CURRENT ROW)
`);

const JOIN = '{JOIN;LEFT JOIN;RIGHT JOIN;FULL JOIN}';
const KEYS = '{x.k = y.k;x.s = y.s;x.i = y.g;x.k = y.k AND x.b = y.b;x.n = y.k;x.d = y.d}';
const ORDER = '{; DESC} NULLS {FIRST;LAST}';
const SET_OPERATOR = '{UNION;UNION ALL;INTERSECT;EXCEPT;INTERSECT ALL;EXCEPT ALL}';

/**
 * `$e` is an expression of any type, `$g` an aggregate, `$w` a window call and `$q` a test with a subquery. `[xy]`
 * says which tables the expressions after it read. A query is ordered if it ends in LIMIT.
 */
export const QUERIES = lines(`
  [x]SELECT $e FROM t1 AS x
  [x]SELECT $e, $e FROM t1 AS x
  [x]SELECT x.id, $e FROM t1 AS x WHERE $b
  []SELECT $e, $e
  [x]SELECT DISTINCT $e FROM t1 AS x
  [x]SELECT $e AS v, x.id FROM t1 AS x ORDER BY {v;1}${ORDER}, x.id LIMIT {3;100;4 OFFSET 2}
  [x]SELECT $g, $g FROM t1 AS x{; WHERE $b; WHERE false}
  [x]SELECT $e AS v, $g FROM t1 AS x GROUP BY 1{; HAVING count(*) > 1; HAVING max($i) > #}
  [x]SELECT x.k, x.b, grouping(x.k, x.b), $g FROM t1 AS x GROUP BY {ROLLUP (x.k, x.b);CUBE (x.k, x.b);GROUPING SETS ((x.k), (x.b), ())}
  [x]SELECT x.id, $w FROM t1 AS x{; WHERE $b}
  [x]SELECT x.k, sum(sum(x.i)) OVER (ORDER BY x.k), rank() OVER (ORDER BY count($e)) FROM t1 AS x GROUP BY x.k
  [xy]SELECT x.id, y.id, $e FROM t1 AS x ${JOIN} t2 AS y ON ${KEYS}{; AND $b}{; WHERE $b}
  [xy]SELECT x.id, y.id FROM t1 AS x {JOIN;LEFT JOIN} t2 AS y ON $b
  [xy]SELECT k, x.id, y.id FROM t1 AS x ${JOIN} t2 AS y USING (k)
  [xy]SELECT y.k, $g FROM t1 AS x ${JOIN} t2 AS y ON ${KEYS} GROUP BY y.k
  [xyz]SELECT x.id, y.id, z.id FROM t1 AS x ${JOIN} t2 AS y ON ${KEYS} ${JOIN} t3 AS z ON z.k = {x;y}.k{; WHERE $b}
  [y]SELECT x.id, u.v FROM t1 AS x ${JOIN} (SELECT y.k, $e AS v FROM t2 AS y) AS u ON u.k = x.k
  [x]SELECT x.id FROM t1 AS x WHERE $q{; AND $b; OR $b}
  [x]SELECT x.id, $q FROM t1 AS x
  [xz]SELECT x.id, (SELECT {count(*);max(z.s);sum(z.n);avg(z.i)} FROM t3 AS z WHERE $b) FROM t1 AS x
  [xz]SELECT x.id, u.v FROM t1 AS x {CROSS JOIN LATERAL;,LATERAL} (SELECT $e AS v FROM t3 AS z WHERE z.k = x.k) AS u
  [x]SELECT $_ FROM t1 AS x ${SET_OPERATOR} [y]SELECT $_ FROM t2 AS y{; ORDER BY 1${ORDER} LIMIT 4}
  [x]SELECT $i FROM t1 AS x ${SET_OPERATOR} [y]SELECT $n FROM t2 AS y ${SET_OPERATOR} [z]SELECT $i FROM t3 AS z
  [x]WITH u AS (SELECT x.k, $_ AS v FROM t1 AS x) SELECT p.v, q.v FROM u AS p ${JOIN} u AS q ON p.k = q.k + 1
  []SELECT v FROM (VALUES ($_), ($_), (NULL)) AS u(v)
  [x]SELECT x.id, unnest({ARRAY[$i, $i];string_to_array(x.s, 'b')}) FROM t1 AS x
`);
