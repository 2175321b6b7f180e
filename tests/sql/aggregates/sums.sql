SELECT count() AS n, count(nullIf(number, 2)) AS present, sum(number) AS s, avg(number) AS mean FROM numbers(100);
--: n UInt64	present UInt64	s UInt64	mean Float64
--> 100	99	4950	49.5
SELECT count() AS n, sum(number) AS s, avg(number) AS mean, sum(toNullable(number)) AS nullable FROM numbers(0);
--: n UInt64	s UInt64	mean Float64	nullable Nullable(UInt64)
--> 0	0	nan	\N
SELECT sum(toInt8(number)) AS a, sum(toUInt16(number)) AS b, sum(toInt32(-number)) AS c, sum(toFloat32(number)) AS d, sum(toInt128(number)) AS e, sum(toUInt256(number)) AS f FROM numbers(1000);
--: a Int64	b UInt64	c Int64	d Float64	e Int128	f UInt256
--> -212	499500	-499500	499500	499500	499500
SELECT number % 3 AS k, sum(toDecimal32(number, 2) / 4) AS s, avg(toDecimal64(number, 3)) AS mean, sumCount(number) AS both FROM numbers(10) GROUP BY k ORDER BY k;
--: k UInt8	s Decimal(38, 2)	mean Float64	both Tuple(UInt64, UInt64)
--> 0	4.5	4.5	(18,4)
--> 1	3	4	(12,3)
--> 2	3.75	5	(15,3)
SELECT sum(x) AS wrapped, sumWithOverflow(toUInt8(x)) AS narrow FROM (SELECT arrayJoin([18446744073709551615, 300]) AS x);
--: wrapped UInt64	narrow UInt8
--> 299	43
SELECT number % 2 AS k, sum(if(k = 0, NULL, number)) AS s, avg(if(k = 0, NULL, number)) AS mean FROM numbers(6) GROUP BY k ORDER BY k;
--: k UInt8	s Nullable(UInt64)	mean Nullable(Float64)
--> 0	\N	\N
--> 1	9	3
SELECT sum(NULL) AS a, count(NULL) AS b, uniq(NULL) AS c;
--: a Nullable(Nothing)	b UInt64	c UInt64
--> \N	0	0
SELECT avgWeighted(number, number % 3) AS mean, sumKahan(0.1) AS s FROM numbers(10);
--: mean Float64	s Float64
--> 4.666666666666667	1
SELECT groupBitAnd(number + 8) AS a, groupBitOr(number) AS b, groupBitXor(toInt8(-number)) AS c FROM numbers(6);
--: a UInt64	b UInt64	c Int8
--> 8	7	-5
SELECT sum('a');
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT sum(1)(number) FROM numbers(1);
--! AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS

-- ours: a sum of decimals never wraps
SELECT sum(toDecimal128(repeat('9', 38), 0)) FROM numbers(3);
--! DECIMAL_OVERFLOW
-- ours: a sum of decimals never wraps
SELECT sum(toDecimal128(repeat('9', 38), 0)) OVER (ORDER BY number) FROM numbers(3);
--! DECIMAL_OVERFLOW
