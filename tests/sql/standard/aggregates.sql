-- NULL for no rows, ORDER BY inside a call, percentiles, and sums that never wrap.
CREATE TABLE scores (team String, points Int32, bonus Nullable(Int32), player Nullable(String)) ENGINE = Memory;
INSERT INTO scores VALUES ('a', 4, 1, 'Uma'), ('a', 1, NULL, 'Ivo'), ('a', 7, 3, NULL), ('a', 2, 3, 'Uma'), ('b', 5, NULL, 'Eli');
SELECT sum(points) AS a, avg(points) AS b, min(team) AS c, bool_and(points > 0) AS d, bit_or(points) AS e, string_agg(team, ',') AS f,
    median(points) AS g, stddev(points) AS h, COUNT(*) AS i, count(DISTINCT team) AS j, regr_count(points, points) AS k FROM scores WHERE points > 9;
--: a Nullable(Int64)	b Nullable(Float64)	c Nullable(String)	d Nullable(Bool)	e Nullable(Int32)	f Nullable(String)	g Nullable(Float64)	h Nullable(Float64)	i UInt64	j UInt64	k UInt64
--> \N	\N	\N	\N	\N	\N	\N	\N	0	0	0
-- With keys every group has a row, so only a FILTER makes a result nullable.
SELECT team, sum(points) AS a, max(points) FILTER (WHERE points < 5) AS b, sum(DISTINCT points) FILTER (WHERE points < 5) AS c,
    COUNT(*) FILTER (WHERE points < 5) AS d, sum(bonus) AS e FROM scores GROUP BY team ORDER BY team;
--: team String	a Int64	b Nullable(Int32)	c Nullable(Int64)	d UInt64	e Nullable(Int64)
--> a	14	4	7	3	7
--> b	5	\N	\N	0	\N
SELECT team, sum(points) AS total FROM scores WHERE points > 9 GROUP BY ROLLUP (team);
--: team Nullable(String)	total Nullable(Int64)
--> \N	\N
SELECT sum(points) OVER earlier AS a, min(points) OVER earlier AS b, avg(points) OVER earlier AS c, sum(points) OVER () AS d FROM scores
    WHERE team = 'a' WINDOW earlier AS (ORDER BY points ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) ORDER BY points;
--: a Nullable(Int64)	b Nullable(Int32)	c Nullable(Float64)	d Int64
--> \N	\N	\N	14
--> 1	1	1	14
--> 3	1	1.5	14
--> 6	2	3	14
SELECT sumMerge(state) AS total FROM (SELECT sumState(points) AS state FROM scores);
--: total Nullable(Int64)
--> 19
SELECT stddev(points) AS a, var_samp(points) AS b, var_pop(points) AS c, corr(points, points) AS d, covar_samp(points, points) AS e,
    regr_slope(points, points) AS f, stddevSamp(points) AS g FROM scores WHERE team = 'b';
--: a Nullable(Float64)	b Nullable(Float64)	c Nullable(Float64)	d Nullable(Float64)	e Nullable(Float64)	f Nullable(Float64)	g Nullable(Float64)
--> \N	\N	0	\N	\N	\N	nan
-- Order.
SELECT team, array_agg(bonus ORDER BY points DESC) AS a, string_agg(player, '+' ORDER BY points) AS b,
    string_agg(DISTINCT player, '+' ORDER BY player DESC) AS c, array_agg(points ORDER BY bonus NULLS FIRST, points) FILTER (WHERE points > 1) AS d,
    listagg(player, '/') WITHIN GROUP (ORDER BY player) AS e FROM scores GROUP BY team ORDER BY team;
--: team String	a Array(Nullable(Int32))	b Nullable(String)	c Nullable(String)	d Array(Int32)	e Nullable(String)
--> a	[3,1,3,NULL]	Ivo+Uma+Uma	Uma+Ivo	[4,2,7]	Ivo/Uma/Uma
--> b	[NULL]	Eli	Eli	[5]	Eli
SELECT array_agg(DISTINCT team ORDER BY points) FROM scores;
--! BAD_ARGUMENTS
SELECT abs(points ORDER BY team) FROM scores;
--! BAD_ARGUMENTS
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY points) AS a, percentile_cont(0.25) WITHIN GROUP (ORDER BY points DESC) AS b,
    percentile_disc(0.5) WITHIN GROUP (ORDER BY points) AS c, percentile_disc(0.5) WITHIN GROUP (ORDER BY points DESC) AS d,
    percentile_disc([0, 1]) WITHIN GROUP (ORDER BY player) AS e, quantile_cont(points, [0.5, 1]) AS f FROM scores WHERE team = 'a';
--: a Nullable(Float64)	b Nullable(Float64)	c Nullable(Int32)	d Nullable(Int32)	e Array(String)	f Array(Float64)
--> 3	4.75	2	4	['Ivo','Uma']	[3,7]
SELECT percentile_cont(2) WITHIN GROUP (ORDER BY points) FROM scores;
--! PARAMETER_OUT_OF_BOUND
SELECT mode() WITHIN GROUP (ORDER BY points) AS a, mode() WITHIN GROUP (ORDER BY points DESC) AS b, mode(player) AS c,
    arg_max(team, points) AS d, count_if(points > 2) AS e, every(points > 0) AS f FROM scores;
--: a Nullable(Int32)	b Nullable(Int32)	c Nullable(String)	d Nullable(String)	e UInt64	f Nullable(Bool)
--> 1	7	Uma	a	3	true
-- A sum may pass 64 bits on its way, but fails if it ends there.
CREATE TABLE large (k UInt8, n Int64) ENGINE = Memory;
INSERT INTO large VALUES (1, 9000000000000000000), (1, 9000000000000000000), (2, -9000000000000000000);
SELECT sum(n) AS total, avg(n) FILTER (WHERE k = 1) AS mean, sum(toInt128(n)) FILTER (WHERE k = 1) AS wide FROM large;
--: total Nullable(Int64)	mean Nullable(Float64)	wide Nullable(Int128)
--> 9000000000000000000	9000000000000000000	18000000000000000000
SELECT k, sum(n) FROM large GROUP BY k;
--! DECIMAL_OVERFLOW
SELECT sum(n) OVER (PARTITION BY k) FROM large;
--! DECIMAL_OVERFLOW
SELECT sum(18446744073709551615) FROM numbers(2);
--! DECIMAL_OVERFLOW
SELECT avgMerge(state) AS mean FROM (SELECT avgState(n) AS state FROM large WHERE k = 1);
--: mean Nullable(Float64)
--> 9000000000000000000
SELECT sum(toIntervalDay(number)) = INTERVAL 1 DAY AS total, avg(toIntervalDay(number)) = INTERVAL 12 HOUR AS mean FROM numbers(2);
--: total Nullable(Bool)	mean Nullable(Bool)
--> true	true
-- A small spread around a large mean keeps its digits, in merged states too.
SELECT stddevSamp(1700000001 + number) AS a, skewPop(1e12 + number) AS b, kurtPop(1e12 + number) AS c, corr(1e12 + number, -1e12 - number) AS d,
    covar_samp(1e12 + number, 1e9 + 2 * number) AS e, regr_intercept(1e9 + 2 * number, 1e6 + number) AS f FROM numbers(3);
--: a Nullable(Float64)	b Nullable(Float64)	c Nullable(Float64)	d Nullable(Float64)	e Nullable(Float64)	f Nullable(Float64)
--> 1	0	1.5	-1	2	998000000
SELECT round(varPopMerge(spread), 9) AS a, round(kurtPopMerge(tails), 9) AS b, round(covarPopMerge(joint), 9) AS c FROM (
    SELECT varPopState(1e12 + number) AS spread, kurtPopState(1e12 + number) AS tails, covarPopState(1e12 + number, 1e9 - number) AS joint
    FROM numbers(100) GROUP BY number % 3);
--: a Nullable(Float64)	b Nullable(Float64)	c Nullable(Float64)
--> 833.25	1.799759976	-833.25
-- Durations are in seconds for a DateTime64, also before 1970.
SELECT windowFunnel(2)(at, number = 1, number = 3, number = 6) AS a, sequenceMatch('(?1)(?t<=2)(?2)')(at, number = 1, number = 3) AS b,
    sequenceMatch('(?1)(?t<2)(?2)')(at, number = 1, number = 3) AS c FROM (SELECT number, toDateTime64(toInt64(number) - 2, 3) AS at FROM numbers(9));
--: a Nullable(UInt8)	b Nullable(UInt8)	c Nullable(UInt8)
--> 2	1	0
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY toIntervalDay(number)) = INTERVAL 12 HOUR AS a, median(toIntervalDay(number)) = INTERVAL 12 HOUR AS b FROM numbers(2);
--: a Nullable(Bool)	b Nullable(Bool)
--> true	true
-- ours: a sum that 128 bits cannot hold fails
SELECT sum(toInt128('170141183460469231731687303715884105727')) AS a FROM numbers(2);
--! DECIMAL_OVERFLOW
-- ours: so does one of decimals
SELECT sum(CAST('90000000000000000000000000000000000000' AS DECIMAL(38, 0))) AS a FROM numbers(2) GROUP BY number < 5;
--! DECIMAL_OVERFLOW
-- ours: and of 256 bits without a sign
SELECT sum(bitNot(toUInt256(number))) AS a FROM numbers(2);
--! DECIMAL_OVERFLOW
-- ours: and one over a window
SELECT sum(toInt128('-170141183460469231731687303715884105727')) OVER (ORDER BY number) AS a FROM numbers(2);
--! DECIMAL_OVERFLOW
-- ours: it may leave the range on its way
SELECT max(a) = max(b) AS same, toString(sum(x)) AS total FROM (SELECT x, sum(x) OVER () AS a, x AS b FROM (SELECT toInt128('170141183460469231731687303715884105727') * toInt128(if(number < 3, 1, -1)) AS x FROM numbers(5)));
--: same Nullable(Bool)	total Nullable(String)
--> true	170141183460469231731687303715884105727
-- ours: a constant that would overflow is not taken out of a sum
SELECT sum(x + 1) AS a FROM (SELECT CAST(number AS BIGINT) + 9223372036854775807 - 1 AS x FROM numbers(1) UNION ALL SELECT 9223372036854775807::BIGINT);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
-- ours: the temporary file has a limit
SELECT count() AS n FROM (SELECT number FROM numbers(20000) GROUP BY number) SETTINGS max_bytes_before_external_group_by = 1, max_temporary_data_on_disk_size = 1000;
--! NOT_ENOUGH_SPACE

SELECT string_agg(x ORDER BY x) AS a, listagg(DISTINCT x) FILTER (WHERE x = 'a') AS b, groupConcat(x ORDER BY x) AS c FROM (VALUES ('a'), ('b'), ('a')) AS t(x);
--: a Nullable(String)	b Nullable(String)	c Nullable(String)
--> a,a,b	a	aab
