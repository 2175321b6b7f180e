SELECT formatDateTime(t, '%a %e %M %Y, %r (%j, week %V) %f %z'), formatDateTimeInJodaSyntax(t, 'EEE d MMMM yy, h:mm a ''at'' SS'), dateName('weekday', t) FROM (SELECT toDateTime64('2024-03-01 15:04:05.25', 2, 'Asia/Kolkata') AS t);
--: formatDateTime(t, \'%a %e %M %Y, %r (%j, week %V) %f %z\') String	formatDateTimeInJodaSyntax(t, \'EEE d MMMM yy, h:mm a \\\'at\\\' SS\') String	dateName(\'weekday\', t) String
--> Fri 1 March 2024, 03:04 PM (061, week 09) 250000 +0530	Fri 1 March 24, 3:04 PM at 25	Friday
SELECT formatDateTime(toDate(0), '%q');
--! BAD_ARGUMENTS
SELECT parseDateTime('01 Mar 24 03:04 PM', '%d %b %y %r'), parseDateTimeOrNull('2024-02-30', '%F'), parseDateTime64InJodaSyntax('2024 061 +0100 25', 'yyyy DDD Z SS');
--: parseDateTime(\'01 Mar 24 03:04 PM\', \'%d %b %y %r\') DateTime(\'UTC\')	parseDateTimeOrNull(\'2024-02-30\', \'%F\') Nullable(DateTime(\'UTC\'))	parseDateTime64InJodaSyntax(\'2024 061 +0100 25\', \'yyyy DDD Z SS\') DateTime64(2, \'UTC\')
--> 2024-03-01 15:04:00	\N	2024-02-29 23:00:00.25
SELECT s, parseDateTimeBestEffortOrNull(s), parseDateTime64BestEffortUSOrZero(s, 1) FROM (SELECT arrayJoin(['2024-03-01T10:20:30.5+02:00', 'Fri, 01 Mar 2024 10:20:30 GMT', '01/03/2024 1:02 PM', '20240301102030', '1709288430', '2024-02-30', 'soon']) AS s);
--: s String	parseDateTimeBestEffortOrNull(s) Nullable(DateTime)	parseDateTime64BestEffortUSOrZero(s, 1) DateTime64(1)
--> 2024-03-01T10:20:30.5+02:00	2024-03-01 08:20:30	2024-03-01 08:20:30.5
--> Fri, 01 Mar 2024 10:20:30 GMT	2024-03-01 10:20:30	2024-03-01 10:20:30.0
--> 01/03/2024 1:02 PM	2024-03-01 13:02:00	2024-01-03 13:02:00.0
--> 20240301102030	2024-03-01 10:20:30	2024-03-01 10:20:30.0
--> 1709288430	2024-03-01 10:20:30	2024-03-01 10:20:30.0
--> 2024-02-30	\N	1970-01-01 00:00:00.0
--> soon	\N	1970-01-01 00:00:00.0

SELECT toDateTime('2024-03-01 10:00:00+130') AS a, toDateTime('2024 03 01') AS b, toDateTime('1 Mar 2024 10:11:12 +01:00 GMT') AS c, toDateTime('Mar-01-2024') AS d, toDateTimeOrNull('2024.03.01 10.11.12') AS e;
--: a DateTime	b DateTime	c DateTime	d DateTime	e Nullable(DateTime)
--> 2024-03-01 08:30:00	2024-03-01 00:00:00	2024-03-01 09:11:12	2024-03-01 00:00:00	2024-03-01 10:11:12
