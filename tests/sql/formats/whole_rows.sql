SELECT * FROM format(LineAsString, 'a,b\n\n "c"\\n');
--: line String
--> a,b
--> 
-->  "c"\\n
SELECT * FROM format(LineAsString, 'text String', 'a\tb\n');
--: text String
--> a\tb
SELECT * FROM format(JSONAsString, '{"a": {"b": "}"}}\n{"c": 1}, {}');
--: json String
--> {"a": {"b": "}"}}
--> {"c": 1}
--> {}
SELECT JSONExtractInt(json, 'a') AS a FROM format(JSONAsString, '[{"a": 1}, {"a": 2}]');
--: a Int64
--> 1
--> 2
SELECT count() AS n FROM format(JSONAsString, '{"a": 1} {"a": 2}');
--: n UInt64
--> 2
SELECT * FROM format(JSONAsString, '{"a": 1} {"a"');
--! INCORRECT_DATA
