WITH '{"a": "h\\u00e9", "b": [-1, 2.50, {"c": null}], "d": true}' AS j SELECT JSONHas(j, 'b', 4) AS a, JSONLength(j, 'b') AS b, JSONType(j, 'b', 2) AS c, JSONKey(j, -1) AS d, JSONExtractString(j, 'a') AS e, JSONExtractInt(j, 'b', 1) AS f, JSONExtractBool(j, 'd') AS g, JSONExtractRaw(j, 'b') AS h, JSONExtractKeys(j) AS i;
--: a UInt8	b UInt64	c Enum8(\'Null\' = 0, \'String\' = 34, \'Array\' = 91, \'Bool\' = 98, \'Double\' = 100, \'Int64\' = 105, \'UInt64\' = 117, \'Object\' = 123)	d String	e String	f Int64	g UInt8	h String	i Array(String)
--> 0	3	Double	d	hé	-1	1	[-1,2.5,{"c":null}]	['a','b','d']
SELECT j, isValidJSON(j) AS valid FROM (SELECT arrayJoin(['', '1', '01', '[1,]', '{"a":1} x', ' [ ] ', 'nul']) AS j) ORDER BY j;
--: j String	valid UInt8
--> 	0
-->  [ ] 	1
--> 01	0
--> 1	1
--> [1,]	0
--> nul	0
--> {"a":1} x	0
SELECT JSONExtract('[1,"x",null,300]', 'Array(Nullable(UInt8))') AS a, JSONExtract('{"b":1,"a":"x"}', 'Tuple(a String, b Int8)') AS b, JSONExtract('{"a":1}', 'Map(String, Float64)') AS c, JSONExtract('1.256', 'Decimal(5, 2)') AS d, JSONExtract('"2020-01-02"', 'Date') AS e, JSONExtractKeysAndValues('{"a":1,"b":"x"}', 'Int8') AS f;
--: a Array(Nullable(UInt8))	b Tuple(a String, b Int8)	c Map(String, Float64)	d Decimal(5, 2)	e Date	f Array(Tuple(String, Int8))
--> [1,NULL,NULL,NULL]	('x',1)	{'a':1}	1.25	2020-01-02	[('a',1)]
SELECT JSON_VALUE('{"a":{"b":"x"}}', '$.a.b') AS a, JSON_QUERY('{"a":[1,2,3]}', '$.a[0 to 2]') AS b, JSON_EXISTS('{"a b":1}', '$["a b"]') AS c, JSONMergePatch('{"a":{"b":1}}', '{"a":{"c":2}}') AS d, toJSONString(map('a', [1, NULL])) AS e;
--: a String	b String	c UInt8	d String	e String
--> x	[1, 2]	1	{"a":{"b":1,"c":2}}	{"a":[1,null]}
SELECT simpleJSONExtractInt('{"a":"-12x"}', 'a') AS a, simpleJSONExtractRaw('{"a":[1,"]"],"b":1}', 'a') AS b, simpleJSONExtractString('{"a":"x\\ny"}', 'a') AS c, simpleJSONHas('{}', 'a') AS d;
--: a Int64	b String	c String	d UInt8
--> -12	[1,"]"]	x\ny	0
SELECT JSON_VALUE('{}', 'a');
--! BAD_ARGUMENTS
