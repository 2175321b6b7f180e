-- JSON, Dynamic and Variant.
SELECT '{"a":{"b":1,"c":"x"},"d":[1,2],"e":null}'::JSON AS j, j.a.b, j.a.c, j.^a AS sub, j.d, j.missing, dynamicType(j.a.b), JSONAllPathsWithTypes(j);
--: j JSON	j.a.b Dynamic	j.a.c Dynamic	sub JSON	j.d Dynamic	j.missing Dynamic	dynamicType(j.a.b) LowCardinality(String)	JSONAllPathsWithTypes(j) Map(String, String)
--> {"a":{"b":1,"c":"x"},"d":[1,2]}	1	x	{"b":1,"c":"x"}	[1,2]	\N	Int64	{'a.b':'Int64','a.c':'String','d':'Array(Nullable(Int64))'}
SELECT '{"a":"1","b":2,"s":{"t":3}}'::JSON(a UInt8, SKIP s) AS j, j.a, j.b.:Int64 AS number, j.b.:String AS text;
--: j JSON(a UInt8, SKIP s)	j.a UInt8	number Nullable(Int64)	text Nullable(String)
--> {"a":1,"b":2}	1	2	\N
SELECT 'not json'::JSON;
--! INCORRECT_DATA
CREATE TABLE events (id UInt8, props JSON(max_dynamic_paths = 1), d Dynamic, v Variant(String, UInt64, Array(UInt8))) ENGINE = MergeTree ORDER BY id;
INSERT INTO events VALUES (1, '{"plan":"pro","n":3}', 42, 'a'), (2, '{"plan":"free","n":"many","list":[{"k":1},{"k":2}]}', 'text', 7);
INSERT INTO events VALUES (3, '{"n":4.5}', [1, 2], [3]), (4, '{}', NULL, NULL);
SELECT *, dynamicType(d), variantType(v) FROM events ORDER BY id;
--: id UInt8	props JSON(max_dynamic_paths=1)	d Dynamic	v Variant(Array(UInt8), String, UInt64)	dynamicType(d) LowCardinality(String)	variantType(v) Enum8(\'None\' = -1, \'Array(UInt8)\' = 0, \'String\' = 1, \'UInt64\' = 2)
--> 1	{"n":3,"plan":"pro"}	42	a	Int64	String
--> 2	{"list":[{"k":1},{"k":2}],"n":"many","plan":"free"}	text	7	String	UInt64
--> 3	{"n":4.5}	[1,2]	[3]	Array(Int64)	Array(UInt8)
--> 4	{}	\N	\N	None	None
SELECT props.n, props.n.:Int64 AS number, props.n::String, props.list[].k AS ks, d.Int64, d.String, v.UInt64, variantElement(v, 'String') FROM events ORDER BY id;
--: props.n Dynamic	number Nullable(Int64)	CAST(props.n, \'String\') String	ks Array(Dynamic(max_types=16))	d.Int64 Nullable(Int64)	d.String Nullable(String)	v.UInt64 Nullable(UInt64)	variantElement(v, \'String\') Nullable(String)
--> 3	3	3	[]	42	\N	\N	a
--> many	\N	many	[1,2]	\N	text	7	\N
--> 4.5	\N	4.5	[]	\N	\N	\N	\N
--> \N	\N		[]	\N	\N	\N	\N
SELECT props.plan.:String AS plan, count() FROM events WHERE props.plan IS NOT NULL GROUP BY plan ORDER BY plan;
--: plan Nullable(String)	count() UInt64
--> free	1
--> pro	1
OPTIMIZE TABLE events FINAL;
SELECT id FROM events WHERE props.plan = 'pro';
--: id UInt8
--> 1
SELECT distinctJSONPaths(props) FROM events;
--: distinctJSONPaths(props) Array(String)
--> ['list','n','plan']
SELECT distinctDynamicTypes(d) FROM (SELECT arrayJoin([1::Dynamic, 'a'::Dynamic]) AS d);
--: distinctDynamicTypes(d) Array(String)
--> ['String']
SELECT * FROM events ORDER BY id FORMAT JSONEachRow;
--> {"id":1,"props":{"n":3,"plan":"pro"},"d":42,"v":"a"}
--> {"id":2,"props":{"list":[{"k":1},{"k":2}],"n":"many","plan":"free"},"d":"text","v":7}
--> {"id":3,"props":{"n":4.5},"d":[1,2],"v":[3]}
--> {"id":4,"props":{},"d":null,"v":null}
SELECT * FROM events ORDER BY id FORMAT CSV;
--> 1,"{""n"":3,""plan"":""pro""}",42,"a"
--> 2,"{""list"":[{""k"":1},{""k"":2}],""n"":""many"",""plan"":""free""}","text",7
--> 3,"{""n"":4.5}","[1,2]","[3]"
--> 4,"{}",\N,\N
SELECT if(number = 0, 'a', number) AS mixed, toTypeName(mixed) FROM numbers(2);
--: mixed Variant(String, UInt64)	toTypeName(mixed) String
--> a	Variant(String, UInt64)
--> 1	Variant(String, UInt64)
SELECT d + 1 AS next FROM (SELECT number::Dynamic AS d FROM numbers(2));
--: next Dynamic
--> 1
--> 2
SELECT * FROM format(CSV, 'c Variant(String, Array(UInt8))', '""\n[7]');
--: c Variant(Array(UInt8), String)
--> 
--> [7]
CREATE TABLE parsed (text String, json JSON MATERIALIZED text, n Int32 MATERIALIZED length(text)) ENGINE = Memory;
INSERT INTO parsed VALUES ('{"a":1}');
SELECT json, n FROM parsed;
--: json JSON	n Int32
--> {"a":1}	7
