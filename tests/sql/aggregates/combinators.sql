SELECT countIf(number > 6) AS a, sumIf(number, number % 2) AS b, minIf(toNullable(number), number > 99) AS c, sumIf(number, NULL) AS d FROM numbers(10);
--: a UInt64	b UInt64	c Nullable(UInt64)	d UInt64
--> 3	25	\N	0
SELECT sumArray([number, 1]) AS a, uniqArrayIf([number, 1], number < 3) AS b, maxArray([NULL, number]) AS c FROM numbers(10);
--: a UInt64	b UInt64	c Nullable(UInt64)
--> 55	3	9
SELECT sumOrNull(number) AS a, avgOrDefault(number) AS b, maxOrNull(toString(number)) AS c FROM numbers(0);
--: a Nullable(UInt64)	b Float64	c Nullable(String)
--> \N	0	\N
SELECT number % 2 AS k, sumForEach(range(number)) AS a, maxMap(map(number % 3, number)) AS b, avgMap(map('a', number)) AS c FROM numbers(6) GROUP BY k ORDER BY k;
--: k UInt8	a Array(UInt64)	b Map(UInt8, UInt64)	c Map(String, Float64)
--> 0	[0,2,2,3]	{0:0,1:4,2:2}	{'a':2}
--> 1	[0,2,4,3,4]	{0:3,1:1,2:5}	{'a':3}
SELECT sumResample(0, 12, 4)(number, number) AS a, countResample(0, 3, 1)(number % 2) AS b FROM numbers(7);
--: a Array(UInt64)	b Array(UInt64)
--> [6,15,0]	[4,3,0]
SELECT sumMerge(s) AS a, avgMerge(m) AS b, uniqExactMerge(u) AS c, maxMerge(x) AS d, quantileExactMerge(0.9)(q) AS e FROM (SELECT sumState(number) AS s, avgState(number) AS m, uniqExactState(toString(number % 7)) AS u, maxState(toString(number)) AS x, quantileExactState(0.9)(number) AS q FROM numbers(100) GROUP BY number % 9);
--: a UInt64	b Float64	c UInt64	d String	e UInt64
--> 4950	49.5	7	99	90
SELECT sumMapMerge(s) AS totals FROM (SELECT sumMapState([number % 3], [number]) AS s FROM numbers(20) GROUP BY number % 4);
--: totals Tuple(Array(UInt8), Array(UInt64))
--> ([0,1,2],[63,70,57])
SELECT finalizeAggregation(sumIfState(number, number > 2)) AS a, toTypeName(quantilesState(0.5)(number)) AS b FROM numbers(5);
--: a UInt64	b String
--> 7	AggregateFunction(quantiles(0.5), UInt64)
SELECT finalizeAggregation(initializeAggregation('maxState', number)) AS m FROM numbers(2) ORDER BY m;
--: m UInt64
--> 0
--> 1
SELECT maxMerge(s) FROM (SELECT sumState(1) AS s);
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT sumIf(1, 'a');
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT sumIfOrNull(1, 0) AS a, argMaxIf((number, 1), toNullable(number), number < 2) AS b FROM numbers(3);
--: a Nullable(UInt64)	b Tuple(UInt64, UInt8)
--> \N	(1,1)
SELECT finalizeAggregation(s + s) AS doubled, finalizeAggregation(11 * s) AS scaled, finalizeAggregation(s * 0) AS nothing FROM (SELECT sumState(number) AS s FROM numbers(4));
--: doubled UInt64	scaled UInt64	nothing UInt64
--> 12	66	0
SELECT minMap(arrayJoin([([1, 2], [NULL, 11]), ([1, 2], [NULL, 22])])) AS least, YYYYMMDDhhmmssToDateTime(999999999999999999) AS no_date;
--: least Tuple(Array(UInt8), Array(UInt8))	no_date DateTime
--> ([1,2],[0,11])	1970-01-01 00:00:00
