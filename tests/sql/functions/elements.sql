SELECT [number, 5][2], [10, 20][number], [10, 20][-toInt8(number)], arrayElementOrNull([10, 20], number), map('1', 'a')[toString(number)] FROM numbers(4);
--: arrayElement([number, 5], 2) UInt64	arrayElement([10, 20], number) UInt8	arrayElement([10, 20], negate(toInt8(number))) UInt8	arrayElementOrNull([10, 20], number) Nullable(UInt8)	arrayElement(map(\'1\', \'a\'), toString(number)) String
--> 5	0	0	\N	
--> 5	10	20	10	a
--> 5	20	10	20	
--> 5	0	0	\N	
SELECT t.1, t.b, tupleElement(t, 'c', 0), [t].2 FROM (SELECT CAST((number, 'x') AS Tuple(a UInt8, b String)) AS t FROM numbers(2));
--: tupleElement(t, 1) UInt8	t.b String	tupleElement(t, \'c\', 0) UInt8	tupleElement([t], 2) Array(String)
--> 0	x	0	['x']
--> 1	x	0	['x']
SELECT [1, -1, NULL], [5000000000, -1], (1, ('a', [])), toTypeName(toLowCardinality('a') = 'a'), isConstant(materialize(1));
--: [1, -1, NULL] Array(Nullable(Int16))	[5000000000, -1] Array(Int64)	(1, (\'a\', [])) Tuple(UInt8, Tuple(String, Array(Nothing)))	toTypeName(equals(toLowCardinality(\'a\'), \'a\')) String	isConstant(materialize(1)) UInt8
--> [1,-1,NULL]	[5000000000,-1]	(1,('a',[]))	LowCardinality(UInt8)	0
SELECT toTypeName(CAST((1, [(2,)]) AS Tuple(a Int8, b Array(Tuple(c Int8))))) AS name;
--: name String
--> Tuple(\n    a Int8,\n    b Array(Tuple(\n        c Int8)))
SELECT t + (1, 1) AS s, t * (2, 3) AS p FROM (SELECT if(number = 0, NULL, (number, 2)) AS t FROM numbers(2));
--: s Nullable(Tuple(UInt64, UInt16))	p Nullable(UInt64)
--> \N	\N
--> (2,3)	8
