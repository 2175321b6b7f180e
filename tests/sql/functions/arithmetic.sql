SELECT 200 + 200, 1 - 2, 70000 * 70000, 7 / 2, -toUInt8(200), abs(toInt8(-128)), 18446744073709551615 + 1, toInt128(5) * -3;
--: plus(200, 200) UInt16	minus(1, 2) Int16	multiply(70000, 70000) UInt64	divide(7, 2) Float64	negate(toUInt8(200)) Int16	abs(toInt8(-128)) UInt8	plus(18446744073709551615, 1) UInt64	multiply(toInt128(5), -3) Int128
--> 400	-1	4900000000	3.5	-200	128	0	-15
SELECT number + 1, 10 - number, number * number, number / 2, 1.5 * number FROM numbers(3);
--: plus(number, 1) UInt64	minus(10, number) Int64	multiply(number, number) UInt64	divide(number, 2) Float64	multiply(1.5, number) Float64
--> 1	10	0	0	0
--> 2	9	1	0.5	1.5
--> 3	8	4	1	3
SELECT intDiv(-7, 2), -7 % 3, 7 % -3, positiveModulo(-7, 3), 7.5 % 2, intDiv(7.5, 2), gcd(12, 18), lcm(4, 6);
--: intDiv(-7, 2) Int8	modulo(-7, 3) Int16	modulo(7, -3) UInt8	positiveModulo(-7, 3) UInt8	modulo(7.5, 2) Float64	intDiv(7.5, 2) Int64	gcd(12, 18) UInt16	lcm(4, 6) UInt16
--> -3	-1	1	2	1.5	3	6	12
SELECT intDiv(x, 7), x % 7, intDiv(toUInt32(x), 1000), toUInt32(x) % 1000, (x * 4294967296) % 1000 FROM (SELECT 4294967295 - number * 999 AS x FROM numbers(4));
--: intDiv(x, 7) Int64	modulo(x, 7) Int16	intDiv(toUInt32(x), 1000) UInt32	modulo(toUInt32(x), 1000) UInt16	modulo(multiply(x, 4294967296), 1000) Int32
--> 613566756	3	4294967	295	-296
--> 613566613	5	4294966	296	0
--> 613566471	0	4294965	297	-704
--> 613566328	2	4294964	298	-408
SELECT intDivOrZero(6, number), moduloOrZero(7, number), intDivOrNull(6, number), divideOrNull(1, number) FROM numbers(3);
--: intDivOrZero(6, number) UInt8	moduloOrZero(7, number) UInt64	intDivOrNull(6, number) Nullable(UInt8)	divideOrNull(1, number) Nullable(Float64)
--> 0	0	\N	\N
--> 6	0	6	1
--> 3	1	3	0.5
SELECT intDiv(1, number) FROM numbers(1);
--! ILLEGAL_DIVISION
SELECT intDiv(toInt8(-128), -1);
--! ILLEGAL_DIVISION
-- Decimals.
SELECT d + 1, d * d, d / 3, 1 - d, d + 0.5, -d FROM (SELECT toDecimal64(number, 2) + toDecimal32('0.5', 1) AS d FROM numbers(2));
--: plus(d, 1) Decimal(18, 2)	multiply(d, d) Decimal(18, 4)	divide(d, 3) Decimal(18, 2)	minus(1, d) Decimal(18, 2)	plus(d, 0.5) Float64	negate(d) Decimal(18, 2)
--> 1.5	0.25	0.16	0.5	1	-0.5
--> 2.5	2.25	0.5	-0.5	2	-1.5
SELECT toDecimal64('3000000000', 0) * toDecimal64('3000000000', 0), divideDecimal(toDecimal32(1, 0), toDecimal32(3, 0), 20);
--: multiply(toDecimal64(\'3000000000\', 0), toDecimal64(\'3000000000\', 0)) Decimal(18, 0)	divideDecimal(toDecimal32(1, 0), toDecimal32(3, 0), 20) Decimal(76, 20)
--> 9000000000000000000	0.33333333333333333333
SELECT toDecimal64('4000000000', 0) * toDecimal64('4000000000', 0);
--! DECIMAL_OVERFLOW
SELECT toDecimal32(1, 2) / 0;
--! ILLEGAL_DIVISION
-- ours: ClickHouse takes the remainder of the unscaled numbers, which gives 0.1
SELECT toDecimal32('7.5', 1) % 2 AS r;
--: r Decimal(9, 1)
--> 1.5
SELECT (1, 2) + (3, 4), (1, 2) * 3, -(1, 2.5), [1, 2] + [3, 4], [2, 4] / 2;
--: plus((1, 2), (3, 4)) Tuple(UInt16, UInt16)	multiply((1, 2), 3) Tuple(UInt16, UInt16)	negate((1, 2.5)) Tuple(Int16, Float64)	plus([1, 2], [3, 4]) Array(UInt16)	divide([2, 4], 2) Array(Float64)
--> (4,6)	(3,6)	(-1,-2.5)	[4,6]	[1,2]
SELECT [1] + [1, 2];
--! SIZES_OF_ARRAYS_DONT_MATCH
SELECT sum(toDecimal64(number - 20, 0) * toDecimal64(if(number = 3, 500000000000000000, 1), 0)) FROM numbers(30);
--: sum(multiply(toDecimal64(minus(number, 20), 0), toDecimal64(if(equals(number, 3), 500000000000000000, 1), 0))) Decimal(38, 0)
--> -8500000000000000148
SELECT sum(toDecimal64(number - 30, 0) * toDecimal64(if(number = 3, 500000000000000000, 1), 0)) FROM numbers(30);
--! DECIMAL_OVERFLOW
