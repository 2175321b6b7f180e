SELECT * FROM format(JSONEachRow, '{"a": 1, "b": [1.5, null]} {"c": "2024-03-01", "a": null}');
--: a Nullable(Int64)	b Array(Nullable(Float64))	c Nullable(Date)
--> 1	[1.5,NULL]	\N
--> \N	[]	2024-03-01
SELECT * FROM format(JSONEachRow, '[{"a": 1}, {"a": "x\\u00e9"}]');
--: a Nullable(String)
--> 1
--> xé
SELECT * FROM format(JSONEachRow, 'm Map(UInt8, String), t Tuple(x UInt8, y String)', '{"t": {"y": "a"}, "m": {"1": "b"}, "z": [{}]}');
--: m Map(UInt8, String)	t Tuple(x UInt8, y String)
--> {1:'b'}	(0,'a')
SELECT * FROM format(JSONCompactEachRowWithNames, '["a", "b"] [1, "x"] [2, "y"]');
--: a Nullable(Int64)	b Nullable(String)
--> 1	x
--> 2	y
SELECT * FROM format(JSONColumns, '{"a": [1, 2], "b": ["x", "y"]}');
--: a Nullable(Int64)	b Nullable(String)
--> 1	x
--> 2	y
SELECT * FROM format(JSON, '{"meta": [{"name": "a", "type": "UInt8"}], "data": [{"a": 1}], "rows": 1}');
--: a UInt8
--> 1
SELECT * FROM format(JSONEachRow, '{"early": "1955-06-07", "late": "3000-01-01"}');
--: early Nullable(DateTime64(9))	late Nullable(String)
--> 1955-06-07 00:00:00.000000000	3000-01-01
