CREATE TABLE times (t DateTime('Europe/Berlin')) ENGINE = Memory;
INSERT INTO times VALUES ('2021-01-03 00:00:00'), ('2024-02-29 23:59:59'), ('2024-03-31 03:30:00'), ('2024-12-30 12:07:08');
SELECT toYear(t), toQuarter(t), toMonth(t), toDayOfMonth(t), toDayOfYear(t), toDayOfWeek(t), toHour(t), toHour(t, 'UTC'), toMinute(t), toYYYYMMDDhhmmss(t) FROM times;
--: toYear(t) UInt16	toQuarter(t) UInt8	toMonth(t) UInt8	toDayOfMonth(t) UInt8	toDayOfYear(t) UInt16	toDayOfWeek(t) UInt8	toHour(t) UInt8	toHour(t, \'UTC\') UInt8	toMinute(t) UInt8	toYYYYMMDDhhmmss(t) UInt64
--> 2021	1	1	3	3	7	0	23	0	20210103000000
--> 2024	1	2	29	60	4	23	22	59	20240229235959
--> 2024	1	3	31	91	7	3	1	30	20240331033000
--> 2024	4	12	30	365	1	12	11	7	20241230120708
SELECT toISOYear(t), toISOWeek(t), toWeek(t), toWeek(t, 1), toWeek(t, 9), toYearWeek(t), toYearWeek(t, 3) FROM times;
--: toISOYear(t) UInt16	toISOWeek(t) UInt8	toWeek(t) UInt8	toWeek(t, 1) UInt8	toWeek(t, 9) UInt8	toYearWeek(t) UInt32	toYearWeek(t, 3) UInt32
--> 2020	53	1	0	1	202101	202053
--> 2024	9	8	9	9	202408	202409
--> 2024	13	13	13	13	202413	202413
--> 2025	1	52	53	1	202452	202501
SELECT toStartOfQuarter(t), toMonday(t), toStartOfWeek(t), toLastDayOfMonth(t), toStartOfDay(t), toStartOfFiveMinutes(t), dateTrunc('hour', t) FROM times;
--: toStartOfQuarter(t) Date	toMonday(t) Date	toStartOfWeek(t) Date	toLastDayOfMonth(t) Date	toStartOfDay(t) DateTime(\'Europe/Berlin\')	toStartOfFiveMinutes(t) DateTime(\'Europe/Berlin\')	dateTrunc(\'hour\', t) DateTime(\'Europe/Berlin\')
--> 2021-01-01	2020-12-28	2021-01-03	2021-01-31	2021-01-03 00:00:00	2021-01-03 00:00:00	2021-01-03 00:00:00
--> 2024-01-01	2024-02-26	2024-02-25	2024-02-29	2024-02-29 00:00:00	2024-02-29 23:55:00	2024-02-29 23:00:00
--> 2024-01-01	2024-03-25	2024-03-31	2024-03-31	2024-03-31 00:00:00	2024-03-31 03:30:00	2024-03-31 03:00:00
--> 2024-10-01	2024-12-30	2024-12-29	2024-12-31	2024-12-30 00:00:00	2024-12-30 12:05:00	2024-12-30 12:00:00
SELECT toStartOfInterval(t, INTERVAL 5 HOUR), toStartOfInterval(t, INTERVAL 5 MONTH), toStartOfInterval(toTimezone(t, 'UTC'), INTERVAL 10 DAY, toDateTime('2021-01-01 06:00:00', 'UTC')) FROM times;
--: toStartOfInterval(t, toIntervalHour(5)) DateTime(\'Europe/Berlin\')	toStartOfInterval(t, toIntervalMonth(5)) DateTime(\'Europe/Berlin\')	toStartOfInterval(toTimezone(t, \'UTC\'), toIntervalDay(10), toDateTime(\'2021-01-01 06:00:00\', \'UTC\')) DateTime(\'UTC\')
--> 2021-01-03 00:00:00	2020-11-01 00:00:00	2021-01-01 06:00:00
--> 2024-02-29 20:00:00	2023-10-01 00:00:00	2024-02-25 06:00:00
--> 2024-03-31 00:00:00	2024-03-01 00:00:00	2024-03-26 06:00:00
--> 2024-12-30 10:00:00	2024-08-01 00:00:00	2024-12-21 06:00:00
-- A day keeps the wall clock, and 24 hours do not.
SELECT t - INTERVAL 1 DAY, t - INTERVAL 24 HOUR, addYears(t, 1), t + INTERVAL 5 MILLISECOND, toDate(t) + 1, toDate(t) - toDate('2024-01-01') FROM times;
--: minus(t, toIntervalDay(1)) DateTime(\'Europe/Berlin\')	minus(t, toIntervalHour(24)) DateTime(\'Europe/Berlin\')	addYears(t, 1) DateTime(\'Europe/Berlin\')	plus(t, toIntervalMillisecond(5)) DateTime64(3, \'Europe/Berlin\')	plus(toDate(t), 1) Date	minus(toDate(t), toDate(\'2024-01-01\')) Int32
--> 2021-01-02 00:00:00	2021-01-02 00:00:00	2022-01-03 00:00:00	2021-01-03 00:00:00.005	2021-01-04	-1093
--> 2024-02-28 23:59:59	2024-02-28 23:59:59	2025-02-28 23:59:59	2024-02-29 23:59:59.005	2024-03-01	59
--> 2024-03-30 03:30:00	2024-03-30 02:30:00	2025-03-31 03:30:00	2024-03-31 03:30:00.005	2024-04-01	90
--> 2024-12-29 12:07:08	2024-12-29 12:07:08	2025-12-30 12:07:08	2024-12-30 12:07:08.005	2024-12-31	364
SELECT dateDiff('month', toDate('2020-12-31'), t), age('month', toDate('2020-12-31'), t), dateDiff('week', toDate('2020-12-31'), t), age('hour', t, toDateTime('2020-12-31 00:30:00', 'Europe/Berlin')) FROM times;
--: dateDiff(\'month\', toDate(\'2020-12-31\'), t) Int64	age(\'month\', toDate(\'2020-12-31\'), t) Int64	dateDiff(\'week\', toDate(\'2020-12-31\'), t) Int64	age(\'hour\', t, toDateTime(\'2020-12-31 00:30:00\', \'Europe/Berlin\')) Int64
--> 1	0	0	-71
--> 38	37	165	-27743
--> 39	39	169	-28466
--> 48	47	209	-35051
SELECT toDayOfWeek(t), toSecond(t), toMillisecond(t), toStartOfSecond(t), toUnixTimestamp64Milli(t) FROM (SELECT toDateTime64('1969-12-31 23:59:58.25', 2) AS t);
--: toDayOfWeek(t) UInt8	toSecond(t) UInt8	toMillisecond(t) UInt16	toStartOfSecond(t) DateTime64(2)	toUnixTimestamp64Milli(t) Int64
--> 3	58	250	1969-12-31 23:59:58.00	-1750
SELECT makeDate(2024, 2, 30), makeDate32(1955, 158), makeDateTime(2024, 3, 1, 10, 20, 30, 'Asia/Tokyo'), YYYYMMDDToDate(20240301), changeYear(toDate('2024-02-29'), 2025);
--: makeDate(2024, 2, 30) Date	makeDate32(1955, 158) Date32	makeDateTime(2024, 3, 1, 10, 20, 30, \'Asia/Tokyo\') DateTime(\'Asia/Tokyo\')	YYYYMMDDToDate(20240301) Date	changeYear(toDate(\'2024-02-29\'), 2025) Date
--> 2024-03-01	1955-06-07	2024-03-01 10:20:30	2024-03-01	2025-03-01
SELECT toHour(toDate(0));
--! ILLEGAL_TYPE_OF_ARGUMENT
-- ours: ClickHouse gives 08:30 in a zone whose clocks move by half an hour
SELECT toStartOfHour(toDateTime('2024-04-07 09:20:00', 'Australia/Lord_Howe')) AS hour;
--: hour DateTime(\'Australia/Lord_Howe\')
--> 2024-04-07 09:00:00
-- Many rows on few days.
SELECT toYYYYMMDD(t) AS day, count(), sum(toHour(t)), sum(toMinute(t)), sum(toSecond(t)), uniqExact(toStartOfFiveMinutes(t)) FROM (SELECT toDateTime('2024-02-28 00:00:00') + number * 257 AS t FROM numbers(1000)) GROUP BY day ORDER BY day;
--: day UInt32	count() UInt64	sum(toHour(t)) UInt64	sum(toMinute(t)) UInt64	sum(toSecond(t)) UInt64	uniqExact(toStartOfFiveMinutes(t)) UInt64
--> 20240228	337	3864	10499	9972	288
--> 20240229	336	3864	10232	9864	288
--> 20240301	327	3657	9602	9684	280
