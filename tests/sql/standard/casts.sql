-- The names of types.
SELECT 1::INT2 AS a, 1::INT8 AS b, 1::Int8 AS c, 1::HUGEINT AS d, 1::FLOAT AS e, 1::REAL AS f, [1, NULL]::integer[] AS g, NULL::INTEGER AS h;
--: a Int16	b Int64	c Int8	d Int128	e Float64	f Float32	g Array(Nullable(Int32))	h Nullable(Int32)
--> 1	1	1	1	1	1	[1,NULL]	\N
SELECT '1928-01-02'::DATE AS a, '2024-01-02'::Date AS b, '2024-01-02'::TIMESTAMP WITHOUT TIME ZONE AS c, '2024-01-02'::TIMESTAMPTZ AS d;
--: a Date32	b Date	c DateTime64(6)	d DateTime64(6, \'UTC\')
--> 1928-01-02	2024-01-02	2024-01-02 00:00:00.000000	2024-01-02 00:00:00.000000
SELECT 19.99::numeric AS a, materialize(19.99::FLOAT8)::numeric AS b, 1234567.891::FLOAT8::numeric AS c, 0.1::REAL::numeric AS d;
--: a Decimal(38, 2)	b Decimal(38, 10)	c Decimal(38, 10)	d Decimal(38, 10)
--> 19.99	19.99	1234567.891	0.1

-- CAST rounds. The half of a float goes to the even side, and ClickHouse's functions cut off.
SELECT 2.5::INT AS a, (-0.5)::INT AS b, 2.5::FLOAT8::INT AS c, 3.5::FLOAT8::INT AS d, toInt32(2.7) AS e, '12.345'::NUMERIC(6, 2) AS f;
--: a Int32	b Int32	c Int32	d Int32	e Int32	f Decimal(6, 2)
--> 3	-1	2	4	2	12.35
SELECT CAST(materialize(toFloat64(19.99)) AS Decimal(10, 2)) AS a, toDecimal64(8.2, 2) AS b SETTINGS dialect = 'clickhouse';
--: a Decimal(10, 2)	b Decimal(18, 2)
--> 19.99	8.2
CREATE TABLE prices (price Float64) ENGINE = Memory;
INSERT INTO prices VALUES (19.99), (64.35), (0.125);
ALTER TABLE prices MODIFY COLUMN price Decimal(10, 2);
INSERT INTO prices VALUES (1.005);
SELECT price FROM prices ORDER BY price;
--: price Decimal(10, 2)
--> 0.13
--> 1.01
--> 19.99
--> 64.35

-- What does not fit is an error.
INSERT INTO prices VALUES (100000000);
--! DECIMAL_OVERFLOW
SELECT 185000::SMALLINT;
--! CANNOT_CONVERT_TYPE
SELECT toUInt8(256);
--! CANNOT_CONVERT_TYPE
SELECT toUInt8('256');
--! CANNOT_PARSE_TEXT
SELECT 99.995::NUMERIC(4, 2);
--! DECIMAL_OVERFLOW
SELECT nan::INTEGER;
--! CANNOT_CONVERT_TYPE
SELECT 1e300::REAL;
--! CANNOT_CONVERT_TYPE
SELECT nullIf('x', '')::INTEGER;
--! CANNOT_PARSE_TEXT
SELECT '2023-02-29'::DATE;
--! CANNOT_PARSE_DATE
SELECT '2023-02-29 10:00'::TIMESTAMP;
--! CANNOT_PARSE_DATETIME
SELECT (DATE '2024-01-01')::INTEGER;
--! CANNOT_CONVERT_TYPE
SELECT CASE WHEN number = 0 THEN (number * 100000)::SMALLINT END AS a FROM numbers(2);
--: a Nullable(Int16)
--> 0
--> \N
SELECT TRY_CAST('x' AS INT) AS a, TRY_CAST(300 AS TINYINT) AS b, TRY_CAST('2023-02-29' AS DATE) AS c, TRY_CAST(2.5 AS INT) AS d;
--: a Nullable(Int32)	b Nullable(Int8)	c Nullable(Date32)	d Nullable(Int32)
--> \N	\N	\N	3

-- Text.
SELECT ' 12 '::INT AS a, ' 1.5 '::FLOAT8 AS b, 'yes'::BOOLEAN AS c, '2024-01-02 23:00+05'::DATE AS d, '2024-03-01 24:00:00'::TIMESTAMP AS e;
--: a Int32	b Float64	c Bool	d Date32	e DateTime64(6)
--> 12	1.5	true	2024-01-02	2024-03-02 00:00:00.000000
SELECT 1.50::TEXT AS a, round(2.567, 2)::TEXT AS b, 0.00001::FLOAT8::TEXT AS c, (2 > 1)::TEXT AS d, (TIMESTAMP '2024-03-01 09:30:00.250')::TEXT AS e;
--: a String	b String	c String	d String	e String
--> 1.50	2.57	1e-05	true	2024-03-01 09:30:00.25
