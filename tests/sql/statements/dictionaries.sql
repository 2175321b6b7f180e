CREATE TABLE places (id UInt64, parent UInt64, name String, code Nullable(String)) ENGINE = Memory;
INSERT INTO places VALUES (1, 0, 'Europe', NULL), (2, 1, 'Norway', 'NO'), (3, 2, 'Oslo', 'OSL');
CREATE DICTIONARY place (id UInt64, parent UInt64 HIERARCHICAL, name String DEFAULT '?', code Nullable(String), loud String EXPRESSION upper(name))
PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'places')) LIFETIME(MIN 0 MAX 100) LAYOUT(HASHED());
SELECT dictGet('place', 'name', number) AS name, dictGet('place', 'code', number) AS code, dictGetString('place', 'loud', number) AS loud, dictHas('place', number) AS has FROM numbers(5);
--: name String	code Nullable(String)	loud String	has UInt8
--> ?	\N		0
--> Europe	\N	EUROPE	1
--> Norway	NO	NORWAY	1
--> Oslo	OSL	OSLO	1
--> ?	\N		0
SELECT dictGetOrDefault('place', 'name', number, toString(number)) AS a, dictGetOrNull('place', 'name', number) AS b, dictGet('place', ('name', 'parent'), number) AS c FROM numbers(2);
--: a String	b Nullable(String)	c Tuple(name String, parent UInt64)
--> 0	\N	('?',0)
--> Europe	Europe	('Europe',0)
SELECT dictGetHierarchy('place', number) AS path, dictIsIn('place', number, 2) AS in_norway FROM numbers(1, 3);
--: path Array(UInt64)	in_norway UInt8
--> [1]	0
--> [2,1]	1
--> [3,2,1]	1
SELECT arrayMap(id -> dictGet('place', 'name', id), [3, 9]) AS names;
--: names Array(String)
--> ['Oslo','?']
SELECT id, name FROM dictionary('place') ORDER BY id;
--: id UInt64	name String
--> 1	Europe
--> 2	Norway
--> 3	Oslo
SELECT dictGet('place', 'nothing', 1);
--! BAD_ARGUMENTS
SELECT dictGet('nothing', 'name', 1);
--! BAD_ARGUMENTS
SELECT dictGetUInt8('place', 'name', 1);
--! TYPE_MISMATCH
CREATE TABLE trips (to UInt64, name String DEFAULT dictGet('place', 'name', to)) ENGINE = Memory;
INSERT INTO trips (to) VALUES (3);
SELECT * FROM trips;
--: to UInt64	name String
--> 3	Oslo
INSERT INTO places VALUES (4, 2, 'Bergen', NULL);
-- ours: a dictionary is never stale.
SELECT dictGet('place', 'name', 4) AS name;
--: name String
--> Bergen
SYSTEM RELOAD DICTIONARY place;

CREATE TABLE rates (from String, to String, since Date, until Nullable(Date), rate Float64) ENGINE = Memory;
INSERT INTO rates VALUES ('EUR', 'NOK', '2024-01-01', '2024-06-30', 11.5), ('EUR', 'NOK', '2024-07-01', NULL, 11.75);
CREATE DICTIONARY rate (from String, to String, since Date, until Nullable(Date), rate Float64)
PRIMARY KEY from, to SOURCE(CLICKHOUSE(TABLE 'rates' WHERE 'rate > 0')) LIFETIME(0) LAYOUT(COMPLEX_KEY_RANGE_HASHED()) RANGE(MIN since MAX until);
SELECT dictGet('rate', 'rate', ('EUR', 'NOK'), toDate(arrayJoin(['2023-12-31', '2024-06-30', '2030-01-01']))) AS rate;
--: rate Float64
--> 0
--> 11.5
--> 11.75
DROP DICTIONARY rate;
EXISTS DICTIONARY rate;
--: result UInt8
--> 0
-- ours: the source is in the same database.
CREATE DICTIONARY far (id UInt64, name String) PRIMARY KEY id SOURCE(HTTP(URL 'http://localhost/')) LIFETIME(0) LAYOUT(FLAT());
--! NOT_IMPLEMENTED
