SELECT * FROM numbers(5, 7, 3);
--: number UInt64
--> 5
--> 8
--> 11
SELECT * FROM generate_series(2, 9, 4);
--: generate_series UInt64
--> 2
--> 6
SELECT count(), sum(zero) FROM zeros(10);
--: count() UInt64	sum(zero) UInt64
--> 10	0
SELECT * FROM values('a Int8, b Nullable(String)', (1, 'x'), (-2, NULL));
--: a Int8	b Nullable(String)
--> 1	x
--> -2	\N
SELECT * FROM values((1, 'x'), (300, 'y'));
--: c1 UInt16	c2 String
--> 1	x
--> 300	y
SELECT * FROM view(SELECT dummy + 1 AS one FROM system.one);
--: one UInt16
--> 1
SELECT * FROM format(CSV, 'a UInt8, b String', '1,"x,y"\n2,z') WHERE a > 0;
--: a UInt8	b String
--> 1	x,y
--> 2	z
SELECT * FROM nummbers(1);
--! UNKNOWN_FUNCTION
CREATE TABLE from_values AS VALUES('a UInt64, s String', (1, 'one'));
SELECT * FROM from_values;
--: a UInt64	s String
--> 1	one
