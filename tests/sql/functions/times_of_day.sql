-- Time, Time64 and BFloat16.
SELECT '12:34:56'::Time AS t, '-100:00:01.5'::Time64(3) AS u, t + 4, t - '00:00:56'::Time, t + INTERVAL 1 HOUR, toInt32(t), t > u;
--: t Time	u Time64(3)	plus(t, 4) Time	minus(t, CAST(\'00:00:56\', \'Time\')) Int32	plus(t, toIntervalHour(1)) Time	toInt32(t) Int32	greater(t, u) UInt8
--> 12:34:56	-100:00:01.500	12:35:00	45240	13:34:56	45296	1
SELECT toDate('2024-03-01') + '10:00:00'::Time, toTime64(1264724816471122, 2);
--: plus(toDate(\'2024-03-01\'), CAST(\'10:00:00\', \'Time\')) DateTime	toTime64(1264724816471122, 2) Time64(2)
--> 2024-03-01 10:00:00	999:59:59.99
SELECT toBFloat16(1.2345) AS b, toFloat32(b),  toBFloat16OrNull('x');
--: b BFloat16	toFloat32(b) Float32	toBFloat16OrNull(\'x\') Nullable(BFloat16)
--> 1.234375	1.234375	\N
SELECT tumbleStart(toDateTime('2020-01-09 12:00:01'), INTERVAL 1 WEEK), hop(toDateTime('2020-01-09 12:00:01'), INTERVAL 1 HOUR, INTERVAL 3 HOUR);
--: tumbleStart(toDateTime(\'2020-01-09 12:00:01\'), toIntervalWeek(1)) Date	hop(toDateTime(\'2020-01-09 12:00:01\'), toIntervalHour(1), toIntervalHour(3)) Tuple(DateTime, DateTime)
--> 2020-01-06	('2020-01-09 10:00:00','2020-01-09 13:00:00')
SELECT toString(toDateTime(0), zone), formatDateTime(toDateTime(0), '%H', zone) FROM (SELECT arrayJoin(['Asia/Tokyo', 'UTC']) AS zone);
--: toString(toDateTime(0), zone) String	formatDateTime(toDateTime(0), \'%H\', zone) String
--> 1970-01-01 09:00:00	09
--> 1970-01-01 00:00:00	00
