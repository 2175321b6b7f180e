SELECT map('a', number, 'b', 2) AS m, mapKeys(m) AS a, mapValues(m) AS b, mapContains(m, 'b') AS c, mapFilter((k, v) -> v > 0, m) AS d, mapApply((k, v) -> (upper(k), v + 1), m) AS e FROM numbers(2) ORDER BY number;
--: m Map(String, UInt64)	a Array(String)	b Array(UInt64)	c UInt8	d Map(String, UInt64)	e Map(String, UInt64)
--> {'a':0,'b':2}	['a','b']	[0,2]	1	{'b':2}	{'A':1,'B':3}
--> {'a':1,'b':2}	['a','b']	[1,2]	1	{'a':1,'b':2}	{'A':2,'B':3}
SELECT mapFromArrays([1], ['a']) AS a, mapUpdate(map(1, 2, 3, 4), map(1, 5)) AS b, mapConcat(map(1, 2), map(1, 3)) AS c, mapSort(map(2, 1, 1, 2)) AS d, mapExtractKeyLike(map('ab', 1, 'b', 2), 'a%') AS e;
--: a Map(UInt8, String)	b Map(UInt8, UInt8)	c Map(UInt8, UInt8)	d Map(UInt8, UInt8)	e Map(String, UInt8)
--> {1:'a'}	{3:4,1:5}	{1:2,1:3}	{1:2,2:1}	{'ab':1}
SELECT mapAdd(map(1, 2), map(1, 3, 0, 1)) AS a, mapSubtract(([1], [toInt8(2)]), ([1], [toInt8(3)])) AS b, mapPopulateSeries(map(1, 10, 3, 30), 4) AS c;
--: a Map(UInt8, UInt64)	b Tuple(Array(UInt8), Array(Int64))	c Map(UInt8, UInt8)
--> {0:1,1:5}	([1],[-1])	{1:10,2:0,3:30,4:0}
SELECT tupleConcat((1, 2), ('a',)) AS a, tupleNames((1, 2)) AS b, tupleToNameValuePairs((1, 2)) AS c, tupleHammingDistance((1, 2), (1, 3)) AS d;
--: a Tuple(UInt8, UInt8, String)	b Array(String)	c Array(Tuple(String, UInt8))	d UInt16
--> (1,2,'a')	['1','2']	[('1',1),('2',2)]	1
SELECT map(1);
--! NUMBER_OF_ARGUMENTS_DOESNT_MATCH
SELECT map(NULL, 1);
--! BAD_ARGUMENTS
