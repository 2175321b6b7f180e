CREATE TABLE readings (sensor UInt8, at Date, n Int16, level UInt8) ENGINE = Memory;
INSERT INTO readings VALUES (1, '2024-01-30', 1, 10), (1, '2024-02-02', 5, 20), (2, '2024-01-31', 2, 30);
SELECT n, level, 'real' FROM readings ORDER BY n WITH FILL;
--: n Int16	level UInt8	\'real\' String
--> 1	10	real
--> 2	30	real
--> 3	0	
--> 4	0	
--> 5	20	real
SELECT n, level + 1 FROM readings ORDER BY n WITH FILL FROM -2 TO 9 STEP 3;
--: n Int16	plus(level, 1) UInt16
--> -2	0
--> 1	11
--> 2	31
--> 4	0
--> 5	21
--> 7	0
SELECT n FROM readings ORDER BY n DESC WITH FILL TO -1 STEP -2;
--: n Int16
--> 5
--> 3
--> 2
--> 1
SELECT sensor, at, level FROM readings ORDER BY sensor, at WITH FILL TO toDate('2024-02-03') INTERPOLATE (level AS level + 1);
--: sensor UInt8	at Date	level UInt8
--> 1	2024-01-30	10
--> 1	2024-01-31	11
--> 1	2024-02-01	12
--> 1	2024-02-02	20
--> 2	2024-01-31	30
--> 2	2024-02-01	31
--> 2	2024-02-02	32
SELECT at, level FROM readings ORDER BY at WITH FILL TO toDate('2024-05-01') STEP INTERVAL 1 MONTH INTERPOLATE;
--: at Date	level UInt8
--> 2024-01-30	10
--> 2024-01-31	30
--> 2024-02-02	20
--> 2024-02-29	20
--> 2024-03-29	20
--> 2024-04-29	20
SELECT sensor, n FROM readings ORDER BY sensor WITH FILL TO 4, n WITH FILL FROM 1 TO 4;
--: sensor UInt8	n Int16
--> 1	1
--> 1	2
--> 1	3
--> 1	5
--> 2	1
--> 2	2
--> 2	3
--> 3	1
--> 3	2
--> 3	3
SELECT n FROM readings ORDER BY n WITH FILL STALENESS 2;
--: n Int16
--> 1
--> 2
--> 3
--> 5
--> 6
SELECT n FROM readings WHERE 0 ORDER BY n WITH FILL FROM 1 TO 3;
--: n Int16
--> 1
--> 2
SELECT arrayJoin([1, inf, 3, nan]) AS x ORDER BY x WITH FILL;
--: x Float64
--> 1
--> 2
--> 3
--> inf
--> nan
SELECT n FROM readings ORDER BY n WITH FILL STEP -1;
--! INVALID_WITH_FILL_EXPRESSION
SELECT toString(n) AS s FROM readings ORDER BY s WITH FILL;
--! INVALID_WITH_FILL_EXPRESSION
SELECT n FROM (SELECT arrayJoin([0, 5, 20]) AS n) ORDER BY n WITH FILL STEP 3 STALENESS 7;
--: n UInt8
--> 0
--> 3
--> 5
--> 6
--> 9
--> 20
--> 21
--> 24
SELECT n FROM readings ORDER BY n WITH FILL FROM 3 TO 7;
--: n Int16
--> 1
--> 2
--> 3
--> 4
--> 5
--> 6
SELECT sensor, n FROM readings WHERE level > 10 ORDER BY sensor WITH FILL, n WITH FILL FROM 3 TO 5;
--: sensor UInt8	n Int16
--> 1	3
--> 1	4
--> 1	5
--> 2	2
--> 2	3
--> 2	4
