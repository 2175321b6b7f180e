SELECT range(number) AS r, arrayMap(x -> x * number, r) AS a, arrayFilter(x -> x % 2, r) AS b, arrayExists(x -> x > 1, r) AS c, arrayAll(x -> x < 2, r) AS d, arrayCount(x -> x > 0, r) AS e FROM numbers(4) ORDER BY number;
--: r Array(UInt64)	a Array(UInt64)	b Array(UInt64)	c UInt8	d UInt8	e UInt64
--> []	[]	[]	0	1	0
--> [0]	[0]	[]	0	1	0
--> [0,1]	[0,2]	[1]	0	1	1
--> [0,1,2]	[0,3,6]	[1]	1	0	2
SELECT arrayFirst(x -> x > 1, [1, 2, 3]) AS a, arrayLastIndex(x -> x > 1, [1, 2, 3]) AS b, arrayFirstOrNull(x -> x > 5, [1]) AS c, arrayMap((a, b) -> a + b, [(1, 2)]) AS d, arrayMap(x -> arrayMap(y -> x + y, [1, 2]), [10, 20]) AS e;
--: a UInt8	b UInt32	c Nullable(UInt8)	d Array(UInt16)	e Array(Array(UInt16))
--> 2	3	\N	[3]	[[11,12],[21,22]]
SELECT arraySort([2, NULL, nan, 1]) AS a, arrayReverseSort(['a', 'b']) AS b, arraySort((x, y) -> y, ['a', 'b'], [2, 1]) AS c, arrayTopK(2, [1, NULL, 3, 2]) AS d;
--: a Array(Nullable(Float64))	b Array(String)	c Array(String)	d Array(UInt8)
--> [1,2,nan,NULL]	['b','a']	['b','a']	[3,2]
SELECT arrayFill(x -> x > 0, [0, 1, 0]) AS a, arrayReverseFill(x -> x > 0, [0, 1, 0]) AS b, arraySplit(x -> x = 0, [1, 0, 2]) AS c, arrayReverseSplit(x -> x = 0, [1, 0, 2]) AS d;
--: a Array(UInt8)	b Array(UInt8)	c Array(Array(UInt8))	d Array(Array(UInt8))
--> [0,1,1]	[1,1,0]	[[1],[0,2]]	[[1,0],[2]]
SELECT arrayFold((text, x) -> concat(text, toString(x + number)), range(number % 3), '>') AS folded FROM numbers(5) ORDER BY number;
--: folded String
--> >
--> >1
--> >23
--> >
--> >4
SELECT arrayMap((x, y) -> x, [1], materialize([1, 2]));
--! SIZES_OF_ARRAYS_DONT_MATCH
SELECT arrayFilter(x -> 'a', [1]);
--! ILLEGAL_TYPE_OF_ARGUMENT
