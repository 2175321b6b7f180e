SELECT number % 2 AS k, arraySort(groupArray(nullIf(number, 2))) AS a, length(groupArray(2)(number)) AS b, groupArraySorted(2)(-number) AS c FROM numbers(7) GROUP BY k ORDER BY k;
--: k UInt8	a Array(UInt64)	b UInt64	c Array(Int64)
--> 0	[0,4,6]	2	[-6,-4]
--> 1	[1,3,5]	2	[-5,-3]
SELECT arrayReduce('groupArrayMovingSum(2)', [1, 2, 3]) AS a, arrayReduce('groupArrayMovingAvg', [1, 2, 3]) AS b, arrayReduce('groupArrayLast(2)', [1, 2, 3, 4]) AS c, arrayReduce('groupConcat(\'-\')', [1, 2]) AS d;
--: a Array(UInt64)	b Array(Float64)	c Array(UInt8)	d String
--> [1,3,5]	[0.3333333333333333,1,2]	[3,4]	1-2
SELECT groupArrayInsertAt('-', 6)(toString(number), number * 2) AS a, groupArrayIntersect([1, number]) AS b, length(groupArraySample(2)(number)) AS c FROM numbers(3);
--: a Array(String)	b Array(UInt64)	c UInt64
--> ['0','-','1','-','2','-']	[1]	2
SELECT topK(2)(x) AS a, topKWeighted(1)(x, x * x) AS b, approx_top_k(1)(x) AS c FROM (SELECT arrayJoin([1, 2, 2, 2, 9, 1]) AS x);
--: a Array(UInt8)	b Array(UInt8)	c Array(Tuple(item UInt8, count UInt64, error UInt64))
--> [2,1]	[9]	[(2,3,0)]
SELECT sumMap([1, 2, number % 2 + 3], [number, 0, 1]) AS a, minMap(['a'], [number]) AS b, sumMapFiltered([2])([1, 2], [1, 1]) AS c FROM numbers(4);
--: a Tuple(Array(UInt16), Array(UInt64))	b Tuple(Array(String), Array(UInt64))	c Tuple(Array(UInt8), Array(UInt64))
--> ([1,3,4],[6,2,2])	(['a'],[0])	([2],[4])
SELECT sumArray([1]), argMaxArray([1], [1, 2]);
--! SIZES_OF_ARRAYS_DONT_MATCH
SELECT sumMap(['a', 'b', 'c'], [1, NULL, 0]) AS totals;
--: totals Tuple(Array(String), Array(UInt64))
--> (['a','c'],[1,0])
