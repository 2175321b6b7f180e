SELECT min(toInt8(number - 5)) AS a, max(toUInt16(number)) AS b, min(-number / 2) AS c, max(toDate(number)) AS d, max(toInt128(-number)) AS e FROM numbers(20);
--: a Int8	b UInt16	c Float64	d Date	e Int128
--> -5	19	-9.5	1970-01-20	0
SELECT min(number) AS a, max(toString(number)) AS b, any([number]) AS c, min(toNullable(number)) AS d FROM numbers(0);
--: a UInt64	b String	c Array(UInt64)	d Nullable(UInt64)
--> 0		[]	\N
SELECT min(x) AS a, max(x) AS b FROM (SELECT arrayJoin([nan, 1, -2]) AS x);
--: a Float64	b Float64
--> -2	1
SELECT number % 3 AS k, min(toString(number)) AS a, max(toString(number)) AS b, max([number % 4, number]) AS c, min((number % 2, -number)) AS d FROM numbers(30) GROUP BY k ORDER BY k;
--: k UInt8	a String	b String	c Array(UInt64)	d Tuple(UInt8, Int64)
--> 0	0	9	[3,27]	(0,-24)
--> 1	1	7	[3,19]	(0,-28)
--> 2	11	8	[3,23]	(0,-26)
SELECT number % 3 AS k, argMin(toString(number), -number) AS a, argMax([number], toString(number)) AS b, argMax(nullIf(number, 29), number) AS c FROM numbers(30) GROUP BY k ORDER BY k;
--: k UInt8	a String	b Array(UInt64)	c Nullable(UInt64)
--> 0	27	[9]	27
--> 1	28	[7]	28
--> 2	29	[8]	26
SELECT min(x) AS a, argMin(length(x), x) AS b FROM (SELECT arrayJoin(['b', '', 'a']) AS x);
--: a String	b UInt64
--> 	0
SELECT arrayReduce('any', [NULL, 1, 2]) AS a, arrayReduce('anyLast', ['a', 'b', NULL]) AS b, arrayReduce('any_respect_nulls', [NULL, 1]) AS c;
--: a Nullable(UInt8)	b Nullable(String)	c Nullable(UInt8)
--> 1	b	\N
