-- Integers wrap, floats lose their fraction, and decimals must fit.
SELECT toUInt8(300), toInt8(-129), toUInt8(-1.5), toInt64(2.9), toInt128(-5), toUInt256(1e15), toFloat32(16777217);
--: toUInt8(300) UInt8	toInt8(-129) Int8	toUInt8(-1.5) UInt8	toInt64(2.9) Int64	toInt128(-5) Int128	toUInt256(1000000000000000.) UInt256	toFloat32(16777217) Float32
--> 44	127	255	2	-5	1000000000000000	16777216
SELECT toInt32(nan);
--! CANNOT_CONVERT_TYPE
SELECT toDecimal32(1.239, 2), toDecimal64(toDecimal32('-1.5', 1), 4), toInt8(toDecimal32('-7.9', 1)), toFloat64(toDecimal64('0.1', 3));
--: toDecimal32(1.239, 2) Decimal(9, 2)	toDecimal64(toDecimal32(\'-1.5\', 1), 4) Decimal(18, 4)	toInt8(toDecimal32(\'-7.9\', 1)) Int8	toFloat64(toDecimal64(\'0.1\', 3)) Float64
--> 1.23	-1.5	-7	0.1
SELECT toDecimal32(300000000, 1);
--! DECIMAL_OVERFLOW
SELECT toInt8(toDecimal32(300, 1));
--! DECIMAL_OVERFLOW
-- Text.
SELECT toUInt8('300'), toUInt8OrZero('300'), toUInt8OrNull('x'), toInt8OrDefault('x', toInt8(-1)), CAST('x' AS Nullable(Int8));
--: toUInt8(\'300\') UInt8	toUInt8OrZero(\'300\') UInt8	toUInt8OrNull(\'x\') Nullable(UInt8)	toInt8OrDefault(\'x\', toInt8(-1)) Int8	CAST(\'x\', \'Nullable(Int8)\') Nullable(Int8)
--> 44	0	\N	-1	\N
SELECT toInt32(toNullable('x'));
--: toInt32(toNullable(\'x\')) Nullable(Int32)
--> \N
SELECT toString([1.5, NULL]), toString(('a', toDate(1))), CAST('[(1,''a'')]' AS Array(Tuple(UInt8, String))), CAST(toFixedString('a', 3) AS String);
--: toString([1.5, NULL]) String	toString((\'a\', toDate(1))) String	CAST(\'[(1,\\\'a\\\')]\', \'Array(Tuple(UInt8, String))\') Array(Tuple(UInt8, String))	CAST(toFixedString(\'a\', 3), \'String\') String
--> [1.5,NULL]	(\'a\',\'1970-01-02\')	[(1,'a')]	a
SELECT toFixedString('abc', 2);
--! TOO_LARGE_STRING_SIZE
SELECT number, accurateCastOrNull(number * 100, 'UInt8'), accurateCastOrDefault(toInt8(1 - number), 'UInt8', 9) FROM numbers(4);
--: number UInt64	accurateCastOrNull(multiply(number, 100), \'UInt8\') Nullable(UInt8)	accurateCastOrDefault(toInt8(minus(1, number)), \'UInt8\', 9) UInt8
--> 0	0	1
--> 1	100	0
--> 2	200	9
--> 3	\N	9
SELECT accurateCast(1.5, 'UInt8');
--! CANNOT_CONVERT_TYPE
-- What lies under a NULL does not fail.
SELECT toInt32(if(number = 1, NULL, toString(number))), CAST(if(number = 1, NULL, 1) AS Nullable(Enum8('a' = 1))) FROM numbers(3);
--: toInt32(if(equals(number, 1), NULL, toString(number))) Nullable(Int32)	CAST(if(equals(number, 1), NULL, 1), \'Nullable(Enum8(\\\'a\\\' = 1))\') Nullable(Enum8(\'a\' = 1))
--> 0	a
--> \N	\N
--> 2	a
SELECT CAST(if(number = 1, NULL, 1) AS UInt8) FROM numbers(3);
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
SELECT CAST(toNullable(1) AS Int8) SETTINGS cast_keep_nullable = 1;
--: CAST(toNullable(1), \'Int8\') Nullable(Int8)
--> 1
-- Dates and times.
SELECT toDate(19783), toDate(1709288430), toDate32(-1000), toDateTime(-1), toDateTime64(1.5, 3), toDateTime(toDate('2024-03-01'), 'Asia/Tokyo');
--: toDate(19783) Date	toDate(1709288430) Date	toDate32(-1000) Date32	toDateTime(-1) DateTime	toDateTime64(1.5, 3) DateTime64(3)	toDateTime(toDate(\'2024-03-01\'), \'Asia/Tokyo\') DateTime(\'Asia/Tokyo\')
--> 2024-03-01	2024-03-01	1967-04-07	1970-01-01 00:00:00	1970-01-01 00:00:01.500	2024-03-01 00:00:00
SELECT toDate(toDateTime('2024-03-01 20:00:00'), 'Asia/Tokyo'), CAST(toDateTime(0, 'Asia/Tokyo') AS DateTime64(1)), toDateTime('1 Mar 2024 10:20 PM');
--: toDate(toDateTime(\'2024-03-01 20:00:00\'), \'Asia/Tokyo\') Date	CAST(toDateTime(0, \'Asia/Tokyo\'), \'DateTime64(1)\') DateTime64(1, \'Asia/Tokyo\')	toDateTime(\'1 Mar 2024 10:20 PM\') DateTime
--> 2024-03-02	1970-01-01 09:00:00.0	2024-03-01 22:20:00
SELECT toDate(toDate32('1900-01-01')) SETTINGS date_time_overflow_behavior = 'saturate';
--: toDate(toDate32(\'1900-01-01\')) Date
--> 1970-01-01
-- Containers.
SELECT CAST(CAST((1, 2) AS Tuple(a Int8, b Int8)) AS Tuple(b String, c Int8)) AS t, CAST(([1, 2], ['a', 'b']) AS Map(UInt8, String)) AS m, CAST([[1], []] AS Array(Array(String))) AS a;
--: t Tuple(b String, c Int8)	m Map(UInt8, String)	a Array(Array(String))
--> ('2',0)	{1:'a',2:'b'}	[['1'],[]]
-- Two casts of one column that share a machine type stay apart.
SELECT toUInt16(toDate(s)), toUInt16(s) FROM (SELECT materialize('20240301') AS s);
--: toUInt16(toDate(s)) UInt16	toUInt16(s) UInt16
--> 19783	55213
