-- Dates reach from the year 1 to 9999, and beyond is an error.
SELECT toDate(d) AS a, toStartOfMonth(d) AS b, date_trunc('week', d) AS c, last_day(d) AS e, d - 1 AS f, d + INTERVAL 1 YEAR AS g FROM (SELECT arrayJoin([DATE '0001-02-03', DATE '1928-02-29']) AS d);
--: a Date32	b Date32	c Date32	e Date32	f Date32	g DateTime64(0)
--> 0001-02-03	0001-02-01	0001-01-29	0001-02-28	0001-02-02	0002-02-03 00:00:00
--> 1928-02-29	1928-02-01	1928-02-27	1928-02-29	1928-02-28	1929-02-28 00:00:00
SELECT toDate('1928-03-01') AS a, toDate('1970-01-02') - 5 AS b, makeDate(1928, 3, 1) AS c, toUnixTimestamp(DATE '1969-12-31') AS d, toRelativeDayNum(DATE '1969-12-31') AS e;
--: a Date32	b Date32	c Date32	d Int64	e Int32
--> 1928-03-01	1969-12-28	1928-03-01	-86400	-1
SELECT parseDateTimeBestEffort('1 March 1928') AS a, toMonday(toDate('1970-01-01')) AS b, fromUnixTimestamp(-1) AS c;
--: a DateTime64(0)	b Date32	c DateTime64(0)
--> 1928-03-01 00:00:00	1969-12-29	1969-12-31 23:59:59
SELECT DATE '9999-12-31' + 1;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT TIMESTAMP '9999-12-31 10:00' + INTERVAL 1 MONTH;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT TIMESTAMP '2024-01-01' + INTERVAL 9223372036854775807 SECOND;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT make_date(2023, 2, 29);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT current_date = now()::DATE AS a, current_timestamp - INTERVAL '40000 days' < DATE '1970-01-01' AS b, localtimestamp > DATE '2020-01-01' AS c;
--: a Bool	b Bool	c Bool
--> true	true	true

-- Fields.
SELECT extract(dow FROM t) AS a, extract(isodow FROM t) AS b, extract(week FROM t) AS c, extract(second FROM t) AS d, extract(milliseconds FROM t) AS e, extract(epoch FROM t) AS f, date_part('century', t) AS g FROM (SELECT TIMESTAMP '1967-01-01 10:20:30.25' AS t);
--: a UInt8	b UInt8	c UInt8	d Float64	e UInt64	f Float64	g UInt64
--> 0	7	52	30.25	30250	-94657169.75	20
SELECT date_trunc('month', t) AS a, date_trunc('decade', t) AS b, time_bucket(INTERVAL '15 minutes', t) AS c, date_bin('1 hour', t, TIMESTAMP '2030-01-01 00:05') AS d FROM (SELECT TIMESTAMP '1967-05-06 10:20:30' AS t);
--: a DateTime64(0)	b DateTime64(0)	c DateTime64(6)	d DateTime64(6)
--> 1967-05-01 00:00:00	1960-01-01 00:00:00	1967-05-06 10:15:00.000000	1967-05-06 10:05:00.000000
SELECT make_timestamp(2024, 1, 2, 3, 4, 5.5) AS a, to_timestamp(-1.5) AS b, to_date('01/03/1928', 'DD/MM/YYYY') AS c, strptime('1 March 1928', '%d %B %Y') AS d;
--: a DateTime64(6)	b DateTime64(6, \'UTC\')	c Date32	d DateTime64(6)
--> 2024-01-02 03:04:05.500000	1969-12-31 23:59:58.500000	1928-03-01	1928-03-01 00:00:00.000000
SELECT to_char(t, 'YYYY-MM-DD HH24:MI:SS.MS Month|MON Dy FMDD "at" HH12 am') AS a, strftime(t, '%-d %B %H:%M') AS b FROM (SELECT TIMESTAMP '2024-03-01 14:05:09.25' AS t);
--: a String	b String
--> 2024-03-01 14:05:09.250 March    |MAR Fri 1 at 02 pm	1 March 14:05

-- Zones.
SELECT TIMESTAMP '2024-03-01 10:00+02' AS a, TIMESTAMPTZ '2024-03-01 10:00+02' AS b, TIMESTAMP '2024-03-01 10:00' AT TIME ZONE 'Asia/Tokyo' AS c, TIMESTAMP '2024-07-01 10:00' AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Oslo' AS d;
--: a DateTime64(6)	b DateTime64(6, \'UTC\')	c DateTime64(6, \'UTC\')	d DateTime64(6)
--> 2024-03-01 10:00:00.000000	2024-03-01 08:00:00.000000	2024-03-01 01:00:00.000000	2024-07-01 12:00:00.000000

-- The time of day.
SELECT (TIMESTAMP '1960-03-01 10:20:30.5')::TIME AS a, TIME '9:00' + INTERVAL '20 hours' AS b, DATE '2024-01-01' + TIME '10:00' AS c, extract(minute FROM TIME '10:20') AS d, make_time(1, 2, 3) < '01:03' AS e;
--: a Time64(6)	b Time64(6)	c DateTime64(6)	d UInt8	e Bool
--> 10:20:30.5	05:00:00	2024-01-01 10:00:00.000000	20	true
SELECT '25:00'::TIME;
--! CANNOT_PARSE_DATETIME

-- A time that the clocks skip or repeat takes its later reading.
SELECT CAST(wall AS TIMESTAMP) AT TIME ZONE 'Europe/Berlin' AS instant FROM (VALUES ('2024-03-31 01:59'), ('2024-03-31 02:30'), ('2024-10-27 01:59'), ('2024-10-27 02:30'), ('2024-10-27 03:00')) AS t(wall) ORDER BY wall;
--: instant DateTime64(6, \'UTC\')
--> 2024-03-31 00:59:00.000000
--> 2024-03-31 01:30:00.000000
--> 2024-10-26 23:59:00.000000
--> 2024-10-27 01:30:00.000000
--> 2024-10-27 02:00:00.000000

-- A cast does not guess the order of day and month, nor read 20240301 as seconds.
SELECT CAST('01/02/2024' AS TIMESTAMP);
--! CANNOT_PARSE_DATETIME
SELECT toDateTime('02/13/2024 10:00');
--! CANNOT_PARSE_DATETIME
SELECT CAST('24-03-01' AS TIMESTAMP);
--! CANNOT_PARSE_DATETIME
SELECT CAST('01/02/2024' AS TIMESTAMP) AS a SETTINGS cast_string_to_date_time_mode = 'best_effort_us';
--: a DateTime64(6)
--> 2024-01-02 00:00:00.000000
SELECT CAST(20240301 AS DATE);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
CREATE TABLE birthdays (born DATE);
INSERT INTO birthdays VALUES (20240301);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT CAST(19000 AS DATE) AS a, toDate(1700000000) AS b;
--: a Date32	b Date
--> 2022-01-08	2023-11-14

-- Each part of a text is read as what it is, or the cast fails.
SELECT text, CAST(TRY_CAST(text AS TIMESTAMPTZ) AS VARCHAR) AS instant FROM (VALUES ('2024-03-01 10:00:00+130'), ('2024-03-01 10.11.12'), ('2024-03-01 10-11-12'), ('2024-03-01 10.11'), ('2024-03-01 103'), ('2024 03 01'), ('Mar-01-2024'), ('Mar-2024'), ('1 3 2024'), ('1 Mar 2024 10:00 +01:00 GMT'), ('1 Mar 2024 10:00 +01 +02')) AS t(text) ORDER BY text;
--: text String	instant Nullable(String)
--> 1 3 2024	\N
--> 1 Mar 2024 10:00 +01 +02	\N
--> 1 Mar 2024 10:00 +01:00 GMT	2024-03-01 09:00:00+00
--> 2024 03 01	2024-03-01 00:00:00+00
--> 2024-03-01 10-11-12	2024-03-01 10:11:12+00
--> 2024-03-01 10.11	\N
--> 2024-03-01 10.11.12	2024-03-01 10:11:12+00
--> 2024-03-01 103	\N
--> 2024-03-01 10:00:00+130	2024-03-01 08:30:00+00
--> Mar-01-2024	2024-03-01 00:00:00+00
--> Mar-2024	2024-03-01 00:00:00+00
SELECT TIMESTAMP '2024-03-01 10:00:00 GMT+2' AS a;
--: a DateTime64(6)
--> 2024-03-01 10:00:00.000000
SELECT date_sub('day', DATE '2024-01-01', DATE '2024-02-01');
--! ILLEGAL_TYPE_OF_ARGUMENT

-- Beside a TIMESTAMP, on either side, a TIMESTAMPTZ stays an instant.
SELECT coalesce(instant, wall) AT TIME ZONE 'Asia/Tokyo' AS a, greatest(wall, instant) AT TIME ZONE 'Asia/Tokyo' AS b FROM (SELECT TIMESTAMPTZ '2024-03-01 10:00Z' AS instant, TIMESTAMP '2020-01-01' AS wall);
--: a DateTime64(6)	b DateTime64(6)
--> 2024-03-01 19:00:00.000000	2024-03-01 19:00:00.000000

-- Milliseconds, as JavaScript counts them, are not taken for seconds.
SELECT toDate(1700000000000);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT toDate32(1700000000000);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT TIMESTAMP '2024-03-01' > 1700000000000;
--! TYPE_MISMATCH
SELECT TIMESTAMP '2024-03-01' > 1700000000 AS a, TIMESTAMP '2024-03-01' > epoch_ms(1700000000000) AS b;
--: a Bool	b Bool
--> true	true

-- A changed part must leave a date that exists.
SELECT changeMonth(DATE '2024-01-31', 13);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT changeMonth(DATE '2024-01-31', 2);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT changeDay(day, part) AS a FROM (VALUES (DATE '2024-02-01', 29), (NULL, 0), (DATE '2024-02-01', NULL)) AS t(day, part) ORDER BY a;
--: a Nullable(Date32)
--> 2024-02-29
--> \N
--> \N
