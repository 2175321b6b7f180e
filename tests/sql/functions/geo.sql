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

-- Distances and shapes.
SELECT round(greatCircleDistance(13.4, 52.5, 2.35, 48.86)), round(geoDistance(13.4, 52.5, -74., 40.7)), round(greatCircleAngle(0., 0, 45, 0), 6);
--: round(greatCircleDistance(13.4, 52.5, 2.35, 48.86)) Float64	round(geoDistance(13.4, 52.5, -74., 40.7)) Float64	round(greatCircleAngle(0., 0, 45, 0), 6) Float64
--> 877494	6386244	44.999983
SELECT readWKTPolygon('POLYGON((0 0,0 2,2 2,2 0,0 0))') AS p, toTypeName(p), wkt(p), polygonAreaCartesian(p), polygonPerimeterCartesian(p);
--: p Polygon	toTypeName(p) String	wkt(p) String	polygonAreaCartesian(p) Float64	polygonPerimeterCartesian(p) Float64
--> [[(0,0),(0,2),(2,2),(2,0),(0,0)]]	Polygon	POLYGON((0 0,0 2,2 2,2 0,0 0))	4	8
SELECT readWKBLineString(wkb(readWKTLineString('LINESTRING (1 1, 2 2)'))), svg((1.5, 2.5));
--: readWKBLineString(wkb(readWKTLineString(\'LINESTRING (1 1, 2 2)\'))) LineString	svg((1.5, 2.5)) String
--> [(1,1),(2,2)]	<circle cx="1.5" cy="2.5" r="5" style=""/>
SELECT mortonDecode(2, mortonEncode(5, 9)), hilbertEncode(3, 4), hilbertDecode(2, 31);
--: mortonDecode(2, mortonEncode(5, 9)) Tuple(UInt64, UInt64)	hilbertEncode(3, 4) UInt64	hilbertDecode(2, 31) Tuple(UInt64, UInt64)
--> (5,9)	31	(3,4)
