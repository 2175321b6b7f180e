SELECT round(2.5), round(25, -1), roundBankers(25, -1), floor(-1.25, 1), ceil(-15, -1), trunc(toDecimal32('-2.79', 2), 1), round(toDecimal64('2.5', 1)), round(200, -3);
--: round(2.5) Float64	round(25, -1) UInt8	roundBankers(25, -1) UInt8	floor(-1.25, 1) Float64	ceil(-15, -1) Int8	trunc(toDecimal32(\'-2.79\', 2), 1) Decimal(9, 2)	round(toDecimal64(\'2.5\', 1)) Decimal(18, 1)	round(200, -3) UInt8
--> 2	30	20	-1.3	-10	-2.7	3	0
SELECT round(1234.567, toInt8(number) - 1), roundDown(number, [1, 3]), roundToExp2(number) FROM numbers(4);
--: round(1234.567, minus(toInt8(number), 1)) Float64	roundDown(number, [1, 3]) UInt64	roundToExp2(number) UInt64
--> 1230	1	0
--> 1235	1	1
--> 1234.6	1	2
--> 1234.57	3	2
SELECT exp(1), log(100), pow(2, -1), sqrt(-1), exp10(3), intExp2(63), factorial(20), sign(-2), countDigits(-120), toDecimalString(2.5, 0), midpoint(1, NULL, 4);
--: exp(1) Float64	log(100) Float64	pow(2, -1) Float64	sqrt(-1) Float64	exp10(3) Float64	intExp2(63) UInt64	factorial(20) UInt64	sign(-2) Int8	countDigits(-120) UInt8	toDecimalString(2.5, 0) String	midpoint(1, NULL, 4) Nullable(UInt8)
--> 2.718281828459045	4.605170185988092	0.5	nan	1000	9223372036854775808	2432902008176640000	-1	3	3	2
SELECT bitAnd(12, 10), bitOr(-1, 300), bitXor(toUInt128(1), 3), bitNot(1), bitShiftLeft(1, 8), bitShiftRight(-8, 1), bitRotateLeft(129, 1), bitCount(-1), bitTest(4, 2), bitmaskToArray(-3), byteSwap(258);
--: bitAnd(12, 10) UInt8	bitOr(-1, 300) Int16	bitXor(toUInt128(1), 3) UInt128	bitNot(1) UInt8	bitShiftLeft(1, 8) UInt8	bitShiftRight(-8, 1) Int8	bitRotateLeft(129, 1) UInt8	bitCount(-1) UInt8	bitTest(4, 2) UInt8	bitmaskToArray(-3) Array(Int8)	byteSwap(258) UInt16
--> 8	-1	2	254	0	-4	3	8	1	[1,4,8,16,32,64,-128]	513
SELECT hex(bitShiftLeft('ab', 4)), hex(bitShiftRight('ab', 9)), hex(bitSlice('abc', 5, 10));
--: hex(bitShiftLeft(\'ab\', 4)) String	hex(bitShiftRight(\'ab\', 9)) String	hex(bitSlice(\'abc\', 5, 10)) String
--> 061620	30	1600
SELECT bitTest(1, 8);
--! PARAMETER_OUT_OF_BOUND
SELECT uniqExact(rand64()), min(randCanonical()) >= 0, max(randUniform(1, 2)) < 2, uniqExact(generateUUIDv4()), uniqExact(randConstant()), min(length(randomString(3))) FROM numbers(100);
--: uniqExact(rand64()) UInt64	greaterOrEquals(min(randCanonical()), 0) UInt8	less(max(randUniform(1, 2)), 2) UInt8	uniqExact(generateUUIDv4()) UInt64	uniqExact(randConstant()) UInt64	min(length(randomString(3))) UInt64
--> 100	1	1	100	1	3
