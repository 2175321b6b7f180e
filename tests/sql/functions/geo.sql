SELECT x, pointInPolygon((x, 2), [(0, 0), (6, 0), (6, 6), (0, 6)], [(1, 1), (3, 1), (3, 3), (1, 3)]) AS inside FROM (SELECT arrayJoin([-1, 0.5, 2, 4, 6]) AS x) ORDER BY x;
--: x Float64	inside UInt8
--> -1	0
--> 0.5	1
--> 2	0
--> 4	1
--> 6	1
SELECT geohashEncode(13.4, 52.5, 6) AS a, geohashDecode('u33d') AS b, geohashesInBox(1., 2., 3., 4., 3) AS c, pointInEllipses(1., 1., 0., 0., 2., 2.) AS d;
--: a String	b Tuple(longitude Float64, latitude Float64)	c Array(String)	d UInt8
--> u33d8v	(13.53515625,52.470703125)	['s02','s08','s03','s09','s06','s0d']	1
