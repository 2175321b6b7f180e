-- The difference of two times is an interval.
CREATE TABLE stays (began DateTime64(3), ended Nullable(DateTime64(3))) ENGINE = Memory;
INSERT INTO stays VALUES ('2024-01-01 10:00:00', '2024-01-01 10:20:00'), ('2024-01-02 08:00:00', '2024-01-04 14:00:00.5'), ('2024-01-03 00:00:00', NULL);
SELECT (ended - began)::TEXT AS a, ended - began > INTERVAL 30 MINUTE AS b, ended - began < '1 month' AS c, began + (ended - began) / 2 AS d FROM stays ORDER BY began;
--: a Nullable(String)	b Nullable(Bool)	c Nullable(Bool)	d Nullable(DateTime64(6))
--> 00:20:00	false	true	2024-01-01 10:10:00.000000
--> 2 days 06:00:00.5	true	true	2024-01-03 11:00:00.250000
--> \N	\N	\N	\N
SELECT extract(day FROM ended - began) AS a, extract(hour FROM ended - began) AS b, extract(epoch FROM ended - began) AS c FROM stays ORDER BY began;
--: a Nullable(Int64)	b Nullable(Int64)	c Nullable(Float64)
--> 0	0	1200
--> 2	6	194400.5
--> \N	\N	\N
SELECT sum(ended - began)::TEXT AS a, avg(ended - began)::TEXT AS b, min(ended - began)::TEXT AS c FROM stays;
--: a Nullable(String)	b Nullable(String)	c Nullable(String)
--> 2 days 06:20:00.5	1 day 03:10:00.25	00:20:00
SELECT count() FROM stays WHERE ended - began > 1800;
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT DATE '2024-01-01' - DATE '1900-01-01' AS a, (DATE '2024-01-01' - TIMESTAMP '2023-12-31 12:00')::TEXT AS b;
--: a Int32	b String
--> 45290	12:00:00

-- Literals.
SELECT arrayJoin([(INTERVAL '1 day 2 hours 30 minutes')::TEXT, (INTERVAL '1.5 hours')::TEXT, (INTERVAL '36:00')::TEXT, '1 year 3 days'::INTERVAL::TEXT, (INTERVAL '2 days ago')::TEXT, (INTERVAL '1h 30m')::TEXT]) AS a;
--: a String
--> 1 day 02:30:00
--> 01:30:00
--> 36:00:00
--> 1 year 3 days
--> -2 days
--> 01:30:00
SELECT INTERVAL '3 parsecs';
--! CANNOT_PARSE_TEXT

-- Arithmetic.
SELECT (3 * INTERVAL '1 day')::TEXT AS a, (INTERVAL '1 month' * 1.5)::TEXT AS b, (INTERVAL '1 day' + INTERVAL '2 hours')::TEXT AS c, INTERVAL '1 month' = INTERVAL '30 days' AS d;
--: a String	b String	c String	d Bool
--> 3 days	1 month 15 days	1 day 02:00:00	true
SELECT DATE '2024-01-31' + INTERVAL '1 year 1 month 2 days 3 hours' AS a;
--: a DateTime64(6)
--> 2025-03-02 03:00:00.000000
SELECT DATE '2024-01-31' + (number || ' months')::INTERVAL AS a, DATE '2024-01-31' + (number || ' days')::INTERVAL AS b FROM numbers(2);
--: a DateTime64(0)	b DateTime64(6)
--> 2024-01-31 00:00:00	2024-01-31 00:00:00.000000
--> 2024-02-29 00:00:00	2024-02-01 00:00:00.000000
SELECT INTERVAL '1 day' / 0;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT age(TIMESTAMP '2024-03-01', TIMESTAMP '1990-06-15 10:00')::TEXT AS a, extract(year FROM age(DATE '2023-01-31', DATE '2044-03-01')) AS b;
--: a String	b Int64
--> 33 years 8 months 15 days 14:00:00	-21

-- A fraction of a unit is not dropped.
SELECT INTERVAL 0.5 DAY;
--! BAD_ARGUMENTS
SELECT TIMESTAMP '2024-03-01' + INTERVAL 2.0 DAY AS a, TIMESTAMP '2024-03-01' + 0.5 * INTERVAL '1 day' AS b;
--: a DateTime64(6)	b DateTime64(6)
--> 2024-03-03 00:00:00.000000	2024-03-01 12:00:00.000000
