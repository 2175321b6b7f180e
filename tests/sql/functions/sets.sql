SELECT number IN (1, -1, 2.5), number NOT IN (0, 2), number IN (0, 2, 4, 6, 8, 10), number IN [1], number IN 2, toString(number) IN ('1', 'x') FROM numbers(3);
--: in(number, (1, -1, 2.5)) UInt8	notIn(number, (0, 2)) UInt8	in(number, (0, 2, 4, 6, 8, 10)) UInt8	in(number, [1]) UInt8	in(number, 2) UInt8	in(toString(number), (\'1\', \'x\')) UInt8
--> 0	0	1	0	0	0
--> 1	1	0	1	0	1
--> 0	0	1	0	1	0
SELECT x IN (1, NULL), x NOT IN (1, NULL) FROM (SELECT nullIf(number, 0) AS x FROM numbers(3));
--: in(x, (1, NULL)) Nullable(UInt8)	notIn(x, (1, NULL)) Nullable(UInt8)
--> \N	\N
--> 1	0
--> 0	1
SELECT x IN (1, NULL) FROM (SELECT nullIf(number, 0) AS x FROM numbers(3)) SETTINGS transform_null_in = 1;
--: in(x, (1, NULL)) UInt8
--> 1
--> 1
--> 0
SELECT (number, 'a') IN ((1, 'a'), (2, 'b')), (number, 'a') IN (2, 'a'), toDate(number) IN ('1970-01-02'), if(1 IN (number, 5), 1, 0) FROM numbers(3);
--: in((number, \'a\'), ((1, \'a\'), (2, \'b\'))) UInt8	in((number, \'a\'), (2, \'a\')) UInt8	in(toDate(number), \'1970-01-02\') UInt8	if(in(1, (number, 5)), 1, 0) UInt8
--> 0	0	0	0
--> 1	0	1	1
--> 0	1	0	0
SELECT 1 IN ('x');
--! TYPE_MISMATCH
