SELECT uniqExact(number % 7) AS a, uniqExact(toString(number % 11)) AS b, uniqExact(number % 2, number % 3) AS c, count(DISTINCT nullIf(number % 4, 1)) AS d, uniqExact([number % 5]) AS e FROM numbers(1000);
--: a UInt64	b UInt64	c UInt64	d UInt64	e UInt64
--> 7	11	6	3	5
SELECT number % 3 AS k, uniqExact(number % 30) AS wide, uniqExact(toUInt8(number % 12)) AS narrow, uniq(toUInt128(number % 9)) AS widest, uniqUpTo(4)(number) AS capped FROM numbers(1000) GROUP BY k ORDER BY k;
--: k UInt8	wide UInt64	narrow UInt64	widest UInt64	capped UInt64
--> 0	10	4	3	5
--> 1	10	4	3	5
--> 2	10	4	3	5
SELECT sum(u) AS total, count() AS groups FROM (SELECT uniqExact(number % 7) AS u FROM numbers(20000) GROUP BY number % 5003);
--: total UInt64	groups UInt64
--> 20000	5003
SELECT number % 2 AS k, sumDistinct(number % 10) AS s, arraySort(groupUniqArray(toString(number % 6))) AS values FROM numbers(100) GROUP BY k ORDER BY k;
--: k UInt8	s UInt64	values Array(String)
--> 0	20	['0','2','4']
--> 1	25	['1','3','5']
SELECT singleValueOrNull(1) AS one, singleValueOrNull(number) AS many FROM numbers(3);
--: one Nullable(UInt8)	many Nullable(UInt64)
--> 1	\N
SELECT groupBitmap(toUInt64(number % 5)) AS n, arraySort(bitmapToArray(groupBitmapState(number % 3))) AS members FROM numbers(20);
--: n UInt64	members Array(UInt8)
--> 5	[0,1,2]
