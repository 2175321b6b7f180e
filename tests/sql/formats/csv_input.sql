SELECT * FROM format(CSV, '"[1,2,3]","[1,2.5]","[\'a\',\'b\']","[note]"\n"[]","[NULL]","[]","[1]"');
--: c1 Array(Nullable(Int64))	c2 Array(Nullable(Float64))	c3 Array(Nullable(String))	c4 Nullable(String)
--> [1,2,3]	[1,2.5]	['a','b']	[note]
--> []	[NULL]	[]	[1]
SELECT * FROM format(TSV, '1\t[\'a\\tb\']');
--: c1 Nullable(Int64)	c2 Array(Nullable(String))
--> 1	['a\tb']
SELECT * FROM format(CSVWithNamesAndTypes, 'a,b\nUInt8,Date\n1,2024-03-01');
--: a UInt8	b Date
--> 1	2024-03-01
SELECT * FROM format(CSV, '"[[], [1.5, 2]]",2024-03-01 10:00:00.25\n"[]",2024-03-01 10:00:00');
--: c1 Array(Array(Nullable(Float64)))	c2 Nullable(DateTime64(9))
--> [[],[1.5,2]]	2024-03-01 10:00:00.250000000
--> []	2024-03-01 10:00:00.000000000
