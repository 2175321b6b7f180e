SET output_format_json_quote_64bit_integers = 1;
SELECT 1::Int64 AS a, [2::UInt64, NULL] AS b, 3::Int32 AS c, map('k', 4::Int128) AS d FORMAT JSONCompactEachRowWithNamesAndTypes;
--> ["a", "b", "c", "d"]
--> ["Int64", "Array(Nullable(UInt64))", "Int32", "Map(String, Int128)"]
--> ["1", ["2",null], 3, {"k":"4"}]
SELECT 1::Int64 AS a FORMAT CSV;
--> 1
SET output_format_json_quote_64bit_integers = 0, output_format_json_quote_decimals = 1, output_format_json_quote_64bit_floats = 1;
SELECT 1::Int64 AS a, 1.5::Decimal(5, 2) AS b, 0.25 AS c, 0.5::Float32 AS d FORMAT JSONEachRow;
--> {"a":1,"b":"1.5","c":"0.25","d":0.5}
SET output_format_json_named_tuples_as_objects = 0;
SELECT (1, 'a')::Tuple(n UInt8, s String) AS t FORMAT JSONEachRow;
--> {"t":[1,"a"]}
SET date_time_output_format = 'iso';
SELECT toDateTime(1700000000, 'Asia/Tokyo') AS a, [toDateTime64(1700000000.5, 3, 'UTC')] AS b, toDate(1) AS c FORMAT JSONEachRow;
--> {"a":"2023-11-14T22:13:20Z","b":["2023-11-14T22:13:20.500Z"],"c":"1970-01-02"}
SELECT toDateTime(1700000000, 'Asia/Tokyo') AS a, toNullable(toDateTime64(1700000000.5, 3, 'UTC')) AS b FORMAT CSV;
--> "2023-11-14T22:13:20Z","2023-11-14T22:13:20.500Z"
SET date_time_output_format = 'unix_timestamp';
SELECT toDateTime(1700000000, 'Asia/Tokyo') AS a, toDateTime64(1700000000.5, 3, 'UTC') AS b FORMAT JSONEachRow;
--> {"a":"1700000000","b":"1700000000.500"}
