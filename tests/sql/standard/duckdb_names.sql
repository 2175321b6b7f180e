-- What Mosaic's SQL uses of DuckDB's. The answers are DuckDB's.
CREATE TABLE t (x DOUBLE);
INSERT INTO t VALUES (1), (2), (4), (9), (20), (NULL);
SELECT round(kurtosis(x), 9), round(skewness(x), 9), mad(x), product(x), round(geomean(x), 9), quantile(x, 0.5) FROM t;
--: round(kurtosis(x), 9) Nullable(Float64)	round(skewness(x), 9) Nullable(Float64)	mad(x) Nullable(Float64)	product(x) Nullable(Float64)	round(geomean(x), 9) Nullable(Float64)	quantile(x, 0.5) Nullable(Float64)
--> 1.895431932	1.49011997	3	1440	4.282254737	4
SELECT kurtosis(x), skewness(x), mad(x), quantile(x, 0.5) FILTER (WHERE x > 1) FROM t WHERE x < 3;
--: kurtosis(x) Nullable(Float64)	skewness(x) Nullable(Float64)	mad(x) Nullable(Float64)	quantileIf(x, 0.5, greater(x, 1)) Nullable(Float64)
--> \N	\N	0.5	2
SELECT mad(x), product(x), geomean(x) FROM t WHERE x > 100;
--: mad(x) Nullable(Float64)	product(x) Nullable(Float64)	geomean(x) Nullable(Float64)
--> \N	\N	\N
SELECT epoch_ms(1700000000123), epoch_ms(DATE '1969-12-31'), epoch_ms(TIMESTAMP '1969-12-31 23:59:59.9994');
--: epoch_ms(1700000000123) DateTime64(3)	epoch_ms(CAST(\'1969-12-31\', \'DATE\')) Int64	epoch_ms(CAST(\'1969-12-31 23:59:59.9994\', \'TIMESTAMP\')) Int128
--> 2023-11-14 22:13:20.123	-86400000	-1
SELECT 2 ** 3, 2 * 3 ** 2;
--: power(2, 3) Float64	multiply(2, power(3, 2)) Float64
--> 8	18
SELECT * FROM read_csv('absent.csv', auto_detect = true, sample_size = -1);
--! FILE_DOESNT_EXIST
SELECT * FROM read_csv('absent.csv', delim = ';');
--! NOT_IMPLEMENTED
