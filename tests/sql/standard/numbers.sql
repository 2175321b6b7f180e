-- Literals such as 0.1 are exact, and decimals stay so.
SELECT 0.1 + 0.2 = 0.3 AS a, 1.10 * 3 AS b, 0.3 / 0.1 AS c, 5.5 % 2 AS d, abs(-0.1) + 0.2 AS e, 0.1::FLOAT8 + 0.2 AS f;
--: a Bool	b Float64	c Float64	d Float64	e Float64	f Float64
--> true	3.3	3	1.5	0.3	0.30000000000000004
SELECT 12345678901234567890.12 + 0.01 AS a, 99999999999999999999 + 1 AS b, 123456789.123 * 987654321.987 AS c;
--: a Decimal(38, 2)	b Decimal(38, 0)	c Decimal(24, 6)
--> 12345678901234567890.13	100000000000000000000	121932631355968601.347401
SELECT n * 0.1 AS a, n * 0.1 = 0.3 AS b, n / 0.1 AS c, toFloat64(n) * 0.1 AS d FROM (SELECT materialize(3::BIGINT) AS n);
--: a Decimal(38, 1)	b Bool	c Float64	d Float64
--> 0.3	true	30	0.30000000000000004
SELECT p * 0.9 AS a, round(p * 0.9, 2) AS b, p / 3 AS c, p IN (4.35, 1) AS d FROM (SELECT materialize(4.35::NUMERIC(8, 2)) AS p);
--: a Decimal(18, 3)	b Decimal(18, 2)	c Float64	d Bool
--> 3.915	3.92	1.45	true
SELECT quantile(0.5)(number * 0.5) AS a, max(addDays(DATE '2024-01-01', number * 0.5)) AS b, [0.5, 1.5] AS c FROM numbers(5);
--: a Nullable(Decimal(38, 1))	b Nullable(Date32)	c Array(Float64)
--> 1	2024-01-03	[0.5,1.5]
SELECT round(0.5) AS a, round(-2.5) AS b, round(1.005, 2) AS c, round(materialize(2.5::FLOAT8)) AS d, round(255, -1) AS e, trunc(-2.75, 1) AS f;
--: a Float64	b Float64	c Float64	d Float64	e Int64	f Float64
--> 1	-3	1.01	3	260	-2.7
SELECT log(100) AS a, log(2, 8) AS b, ln(1) AS c, div(7, 2) AS d, gcd(0, 5) AS e, lcm(0, 5) AS f, factorial(21) AS g;
--: a Float64	b Float64	c Float64	d UInt8	e Int64	f Int64	g Int128
--> 2	3	0	3	5	0	51090942171709440000
SELECT min(random()) >= 0 AND max(random()) < 1 AS a FROM numbers(100);
--: a Nullable(Bool)
--> true
SELECT factorial(-1);
--! BAD_ARGUMENTS

-- A result that does not fit is an error, unless its row is NULL or takes another branch.
SELECT 9223372036854775807 + 1;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT toInt64(number) * 1000000000000000 FROM numbers(20000);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT toInt64(number) - 9223372036854775807 - 2 FROM numbers(2);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT materialize(18446744073709551615) + 1;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT materialize(18446744073709551615) + -1;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT materialize(170141183460469231731687303715884105727::HUGEINT) + 1;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT -materialize(-9223372036854775808);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT abs(materialize(-2147483648));
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT materialize(18446744073709551615) - 18446744073709551614 AS a, -materialize(-128) AS b, intDiv(200, -1) AS c, -128 % -1 AS d;
--: a Int64	b Int16	c Int64	d Int16
--> 1	128	-200	0
SELECT CASE WHEN number < 2 THEN toInt64(number) * 9223372036854775807 END AS a FROM numbers(3);
--: a Nullable(Int64)
--> 0
--> 9223372036854775807
--> \N
SELECT nullIf(toInt64(number), 2) * 9223372036854775807 AS a FROM numbers(3);
--: a Nullable(Int64)
--> 0
--> 9223372036854775807
--> \N
SELECT 9223372036854775807 * toInt64(2) AS wraps SETTINGS integer_check_overflow = 0;
--: wraps Int64
--> -2

-- NaN is the greatest float, also where granules are ruled out.
CREATE TABLE floats (x Float64) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO floats VALUES (1), (nan), (2);
SELECT x, x = x AS a, x < nan AS b, greatest(x, 5) AS c, least(x, 5) AS d FROM floats ORDER BY x;
--: x Float64	a Bool	b Bool	c Float64	d Float64
--> 1	true	true	5	1
--> 2	true	true	5	2
--> nan	true	false	nan	5
SELECT x FROM floats WHERE x > 100;
--: x Float64
--> nan
SELECT x FROM floats WHERE x = nan;
--: x Float64
--> nan

-- Common types.
SELECT CASE WHEN number = 0 THEN toInt64(1) ELSE 2.25 END AS a, if(number = 0, number, -1) AS b, if(number = 0, 1 > 0, 5) AS c FROM numbers(2);
--: a Decimal(21, 2)	b Int128	c UInt8
--> 1	0	1
--> 2.25	-1	5
SELECT coalesce(NULL::DATE, '2099-01-01') AS a, coalesce(NULL::INT, '700') AS b, greatest(1, 2.5, NULL) AS c, least(DATE '2024-01-01', '1900-01-01') AS d;
--: a Date32	b Int64	c Nullable(Decimal(4, 1))	d Date32
--> 2099-01-01	700	2.5	1900-01-01

-- NULL in a list, or after WHEN, equals nothing.
SELECT number IN (1, NULL) AS a, number NOT IN (1, NULL) AS b, number IN (0, nullIf(number, number)) AS c FROM numbers(2);
--: a Nullable(Bool)	b Nullable(Bool)	c Nullable(Bool)
--> \N	\N	true
--> true	false	\N
SELECT (1, number) IN ((1, NULL)) AS a, (1, number) IN ((2, NULL), (1, 1)) AS b, (nullIf(number, 0), 2) NOT IN ((1, 2)) AS c FROM numbers(2);
--: a Nullable(Bool)	b Nullable(Bool)	c Nullable(Bool)
--> \N	false	\N
--> \N	true	false
SELECT CASE nullIf(number, 0) WHEN NULL THEN 'null' WHEN 1 THEN 'one' ELSE 'other' END AS a FROM numbers(2);
--: a String
--> other
--> one

-- 0 and -0 are one key.
CREATE TABLE zeros_of_both_signs (f DOUBLE PRECISION, r REAL);
INSERT INTO zeros_of_both_signs SELECT n * CAST(0 AS DOUBLE PRECISION), n * CAST(0 AS REAL) FROM (VALUES (1), (-1)) AS v (n);
SELECT count(*) AS n FROM (SELECT DISTINCT f, r FROM zeros_of_both_signs) AS d;
--: n UInt64
--> 1
SELECT count(*) AS n FROM zeros_of_both_signs GROUP BY f;
--: n UInt64
--> 2
SELECT count(DISTINCT f) AS n, count(DISTINCT r) AS m FROM zeros_of_both_signs;
--: n UInt64	m UInt64
--> 1	1
SELECT count(*) AS n FROM (SELECT f FROM zeros_of_both_signs EXCEPT SELECT abs(f) FROM zeros_of_both_signs) AS rest;
--: n UInt64
--> 0
SELECT count(*) AS n FROM zeros_of_both_signs a JOIN zeros_of_both_signs b ON a.f = b.f;
--: n UInt64
--> 4
SELECT count(*) AS n FROM zeros_of_both_signs WHERE f IN (SELECT abs(f) FROM zeros_of_both_signs);
--: n UInt64
--> 2
SELECT count(*) OVER (PARTITION BY f) AS n FROM zeros_of_both_signs;
--: n UInt64
--> 2
--> 2
-- NaN is the greatest in aggregates and windows too.
CREATE TABLE with_nan (n INTEGER, x DOUBLE);
INSERT INTO with_nan VALUES (1, 1), (2, 'NaN'), (3, 2), (4, NULL), (5, 'Infinity');
SELECT max(x) AS a, min(x) AS b, arg_max(n, x) AS c, arg_min(n, x) AS d, max(CAST(x AS REAL)) AS e FROM with_nan;
--: a Nullable(Float64)	b Nullable(Float64)	c Nullable(Int32)	d Nullable(Int32)	e Nullable(Float32)
--> nan	1	2	1	nan
SELECT n % 2 AS k, max(x) AS a FROM with_nan GROUP BY k ORDER BY k;
--: k Nullable(Int16)	a Nullable(Float64)
--> 0	nan
--> 1	inf
SELECT n, max(x) OVER (ORDER BY n ROWS 1 PRECEDING) AS a, min(x) OVER (ORDER BY n ROWS 1 PRECEDING) AS b, max(x) OVER () AS c FROM with_nan ORDER BY n;
--: n Nullable(Int32)	a Nullable(Float64)	b Nullable(Float64)	c Nullable(Float64)
--> 1	1	1	nan
--> 2	nan	1	nan
--> 3	nan	2	nan
--> 4	2	2	nan
--> 5	inf	inf	nan
