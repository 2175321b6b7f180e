-- PIVOT, UNPIVOT and SUMMARIZE, with DuckDB's answers.
CREATE TABLE harvest (farm TEXT, season INTEGER, crop TEXT, tons INTEGER);
INSERT INTO harvest VALUES ('Ås', 2023, 'oats', 4), ('Ås', 2024, 'oats', 6), ('Ås', 2024, 'rye', 1), ('Voss', 2024, 'rye', 9), ('Voss', 2024, NULL, NULL);

PIVOT harvest ON season USING sum(tons) GROUP BY farm ORDER BY farm;
--: farm Nullable(String)	2023 Nullable(Int64)	2024 Nullable(Int64)
--> Voss	\N	9
--> Ås	4	7
PIVOT harvest ON crop USING sum(tons) ORDER BY farm, season;
--: farm Nullable(String)	season Nullable(Int32)	oats Nullable(Int64)	rye Nullable(Int64)
--> Voss	2024	\N	9
--> Ås	2023	4	\N
--> Ås	2024	6	1
PIVOT harvest ON crop IN ('rye', 'wheat' AS corn) USING sum(tons) AS total, count(*) AS n GROUP BY farm ORDER BY farm;
--: farm Nullable(String)	rye_total Nullable(Int64)	rye_n UInt64	corn_total Nullable(Int64)	corn_n UInt64
--> Voss	9	1	\N	0
--> Ås	1	1	\N	0
PIVOT harvest ON season, crop GROUP BY farm ORDER BY farm;
--: farm Nullable(String)	2023_oats UInt64	2023_rye UInt64	2024_oats UInt64	2024_rye UInt64
--> Voss	0	0	0	1
--> Ås	1	0	1	1
SELECT * FROM harvest PIVOT (max(tons) FOR season IN (2023, 2024) GROUP BY crop) AS p WHERE p.crop = 'oats';
--: crop Nullable(String)	2023 Nullable(Int32)	2024 Nullable(Int32)
--> oats	4	6
PIVOT harvest ON crop USING tons;
--! ILLEGAL_AGGREGATION
UNPIVOT harvest ON season, tons INTO NAME measure VALUE amount ORDER BY amount, farm, crop LIMIT 3;
--: farm Nullable(String)	crop Nullable(String)	measure String	amount Nullable(Int32)
--> Ås	rye	tons	1
--> Ås	oats	tons	4
--> Ås	oats	tons	6
SELECT count(*) AS n FROM harvest UNPIVOT (amount FOR measure IN (season, tons));
--: n UInt64
--> 9
SELECT measure, count(*) AS n FROM harvest UNPIVOT INCLUDE NULLS (amount FOR measure IN (season AS 'year', tons)) GROUP BY measure ORDER BY measure;
--: measure String	n UInt64
--> tons	5
--> year	5
SELECT count(*) AS n FROM (UNPIVOT harvest ON COLUMNS('season|tons')) AS u WHERE value > 5;
--: n UInt64
--> 7
SELECT column_name, min, max, approx_unique, avg, count, null_percentage FROM (SUMMARIZE harvest) AS s;
--: column_name String	min Nullable(String)	max Nullable(String)	approx_unique UInt64	avg Nullable(String)	count UInt64	null_percentage Nullable(Float64)
--> farm	Voss	Ås	2	\N	5	0
--> season	2023	2024	2	2023.8	5	0
--> crop	oats	rye	2	\N	5	20
--> tons	1	9	4	5	5	20
SUMMARIZE SELECT tons FROM harvest WHERE farm = 'Ås';
--: column_name String	column_type String	min Nullable(String)	max Nullable(String)	approx_unique UInt64	avg Nullable(String)	std Nullable(String)	q25 Nullable(String)	q50 Nullable(String)	q75 Nullable(String)	count UInt64	null_percentage Nullable(Float64)
--> tons	Nullable(Int32)	1	6	3	3.6666666666666665	2.516611478423583	1	4	6	3	0
