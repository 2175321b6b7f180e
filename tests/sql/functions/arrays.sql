SELECT range(3) AS a, range(5, 0, -2) AS b, arrayWithConstant(2, 'a') AS c, arrayConcat([1], [NULL, 300]) AS d, arrayFlatten([[[1]], [], [[2, 3]]]) AS e, arrayZip([1], ['a']) AS f;
--: a Array(UInt8)	b Array(Int16)	c Array(String)	d Array(Nullable(UInt16))	e Array(UInt8)	f Array(Tuple(UInt8, String))
--> [0,1,2]	[5,3,1]	['a','a']	[1,NULL,300]	[1,2,3]	[(1,'a')]
SELECT range(number) AS r, arrayReverse(r) AS a, arrayPopFront(r) AS b, arrayPushBack(r, 9) AS c, arrayResize(r, -2, 7) AS d, arraySlice(r, -2, 1) AS e, arrayRotateLeft(r, 1) AS f, arrayShiftRight(r, 1) AS g FROM numbers(4) ORDER BY number;
--: r Array(UInt64)	a Array(UInt64)	b Array(UInt64)	c Array(UInt64)	d Array(UInt64)	e Array(UInt64)	f Array(UInt64)	g Array(UInt64)
--> []	[]	[]	[9]	[7,7]	[]	[]	[]
--> [0]	[0]	[]	[0,9]	[7,0]	[]	[0]	[0]
--> [0,1]	[1,0]	[1]	[0,1,9]	[0,1]	[0]	[1,0]	[0,0]
--> [0,1,2]	[2,1,0]	[1,2]	[0,1,2,9]	[1,2]	[1]	[1,2,0]	[0,0,1]
SELECT has([1, NULL], NULL) AS a, has([-1], 18446744073709551615) AS b, indexOf(['a', 'b'], 'b') AS c, countEqual([1, 1.0], 1) AS d, has([nan], nan) AS e, hasAll([1, 2], []) AS f, hasAny([[1]], [[1], []]) AS g, hasSubstr([1, 2, 3], [1, 3]) AS h;
--: a UInt8	b UInt8	c UInt64	d UInt64	e UInt8	f UInt8	g UInt8	h UInt8
--> 1	0	2	2	0	1	1	0
SELECT arrayDistinct([2, NULL, 2, 1]) AS a, arrayUniq([1, 1, 2], [1, 2, 2]) AS b, arrayEnumerateUniq([7, 8, 7]) AS c, arrayEnumerateDense([7, 8, 7]) AS d, arrayEnumerateUniqRanked([[7, 8], [7]]) AS e, arrayCompact([1, 1, 2, 1]) AS f;
--: a Array(UInt8)	b UInt32	c Array(UInt32)	d Array(UInt32)	e Array(Array(UInt32))	f Array(UInt8)
--> [2,1]	3	[1,1,2]	[1,2,1]	[[1,1],[2]]	[1,2,1]
SELECT arraySort(arrayIntersect([1, 2, 3], [3, 2], [2, 3, 4])) AS a, arraySort(arrayUnion([1], [2, 1])) AS b, arrayExcept([1, 1, 2], [2]) AS c, arrayRemove([1, NULL, 2], NULL) AS d;
--: a Array(UInt8)	b Array(UInt8)	c Array(UInt8)	d Array(Nullable(UInt8))
--> [2,3]	[1,2]	[1,1]	[1,2]
SELECT arraySum([1, 2]) AS a, arrayAvg([1, 2]) AS b, arrayProduct([2, 3]) AS c, arrayMin(['b', 'a']) AS d, arrayCumSum([1, 2, 3]) AS e, arrayCumSumNonNegative([1, -5, 3]) AS f, arrayDifference([5, 2, 9]) AS g;
--: a UInt64	b Float64	c Float64	d String	e Array(UInt64)	f Array(Int64)	g Array(Int16)
--> 3	1.5	6	a	[1,3,6]	[1,0,3]	[0,-3,7]
SELECT arrayShingles([1, 2, 3], 2) AS a, arrayCombinations([1, 2, 3], 2) AS b, arrayPermutations([1, 2, 3]) AS c, arrayTranspose([[1, 2], [3, 4]]) AS d, arraySort(arrayShuffle([1, 2, 3])) AS e;
--: a Array(Array(UInt8))	b Array(Array(UInt8))	c Array(Array(UInt8))	d Array(Array(UInt8))	e Array(UInt8)
--> [[1,2],[2,3]]	[[1,2],[1,3],[2,3]]	[[1,2,3],[1,3,2],[2,1,3],[2,3,1],[3,1,2],[3,2,1]]	[[1,3],[2,4]]	[1,2,3]
SELECT arrayReduce('quantile(0.25)', [1, 2, 3]) AS a, arrayReduceInRanges('sum', [(1, 2), (-1, 1)], [1, 2, 3]) AS b, arrayROCAUC([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1]) AS c;
--: a Float64	b Array(UInt64)	c Float64
--> 1.5	[3,3]	0.75
SELECT L2Distance([1, 2], [4, 6]) AS a, L1Norm((1, -2)) AS b, cosineDistance([1, 0], [0, 1]) AS c, dotProduct([1, 2], [3, 4]) AS d, L2Normalize((3, 4)) AS e;
--: a Float64	b UInt16	c Float64	d UInt16	e Tuple(Float64, Float64)
--> 5	3	1	11	(0.6,0.8)
SELECT bitmapCardinality(bitmapOr(bitmapBuild([1, 2]), bitmapBuild([2, 3]))) AS a, bitmapToArray(bitmapSubsetInRange(bitmapBuild([1, 5, 9]), 2, 9)) AS b, bitmapMin(bitmapBuild([4, 2])) AS c;
--: a UInt64	b Array(UInt8)	c UInt64
--> 3	[5]	2
SELECT arrayZip([1], [1, 2]);
--! SIZES_OF_ARRAYS_DONT_MATCH
SELECT range(1, 5, 0);
--! ARGUMENT_OUT_OF_BOUND
