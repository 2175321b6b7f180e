SELECT a, b, a AND b, a OR b, xor(a, b), NOT a FROM (SELECT [0, 1, NULL][number % 3 + 1] AS a, [0, 2, NULL][intDiv(number, 3) + 1] AS b FROM numbers(9));
--: a Nullable(UInt8)	b Nullable(UInt8)	and(a, b) Nullable(UInt8)	or(a, b) Nullable(UInt8)	xor(a, b) Nullable(UInt8)	not(a) Nullable(UInt8)
--> 0	0	0	0	0	1
--> 1	0	0	1	1	0
--> \N	0	0	\N	\N	\N
--> 0	2	0	1	1	1
--> 1	2	1	1	0	0
--> \N	2	\N	1	\N	\N
--> 0	\N	0	\N	\N	1
--> 1	\N	\N	1	\N	0
--> \N	\N	\N	\N	\N	\N
-- A branch runs only on the rows that take it.
SELECT if(number = 0, -1, intDiv(6, number)), number != 0 AND 6 % number = 0, number = 0 OR intDiv(6, number) > 3 FROM numbers(3);
--: if(equals(number, 0), -1, intDiv(6, number)) Int16	and(notEquals(number, 0), equals(modulo(6, number), 0)) UInt8	or(equals(number, 0), greater(intDiv(6, number), 3)) UInt8
--> -1	0	1
--> 6	1	1
--> 3	1	0
SELECT multiIf(number = 0, 'a', number = 1, NULL, toString(number)), if(number % 2, [number], []), CASE number WHEN 1 THEN 'one' END FROM numbers(3);
--: multiIf(equals(number, 0), \'a\', equals(number, 1), NULL, toString(number)) Nullable(String)	if(modulo(number, 2), [number], []) Array(UInt64)	caseWithExpression(number, 1, \'one\', NULL) Nullable(String)
--> a	[]	\N
--> \N	[1]	one
--> 2	[]	\N
SELECT ifNull(x, -1), coalesce(NULL, x, 300), nullIf(x, 2), isNull(x), assumeNotNull(toNullable(7)) FROM (SELECT nullIf(toUInt8(number), 1) AS x FROM numbers(3));
--: ifNull(x, -1) Int16	coalesce(NULL, x, 300) UInt16	nullIf(x, 2) Nullable(UInt8)	isNull(x) UInt8	assumeNotNull(toNullable(7)) UInt8
--> 0	0	0	0	7
--> -1	300	\N	1	7
--> 2	2	\N	0	7
SELECT transform(number, [1, 2, 1], ['a', 'b', 'c'], 'z'), transform(number, [2], [20]), firstNonDefault(number, 9) FROM numbers(3);
--: transform(number, [1, 2, 1], [\'a\', \'b\', \'c\'], \'z\') String	transform(number, [2], [20]) UInt64	firstNonDefault(number, 9) UInt64
--> z	0	9
--> a	1	1
--> b	20	2
SELECT if('a', 1, 2);
--! ILLEGAL_TYPE_OF_ARGUMENT
-- ours: ClickHouse gives a Variant of the two types
SELECT if(number = 0, number, 0.5) AS x FROM numbers(2);
--: x Float64
--> 0
--> 0.5
-- ours: the float would not be the integer
SELECT if(number = 0, number + 9007199254740993, 0.5) FROM numbers(1);
--! CANNOT_CONVERT_TYPE
