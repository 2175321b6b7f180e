SELECT median(number) AS a, quantiles(0, 0.25, 1)(number) AS b, quantile(0.5)(toDate(number)) AS c, quantile(0.25)(toDecimal32(number, 2)) AS d FROM numbers(10);
--: a Float64	b Array(Float64)	c Date	d Decimal(9, 2)
--> 4.5	[0,2.25,9]	1970-01-05	2.25
SELECT quantileExact(number) AS a, quantileExactLow(number) AS b, quantileExactHigh(number) AS c, quantileExactInclusive(0.3)(number) AS d, quantileExactExclusive(0.3)(number) AS e FROM numbers(10);
--: a UInt64	b UInt64	c UInt64	d Float64	e Float64
--> 5	4	5	2.6999999999999997	2.3
SELECT number % 2 AS k, quantilesExact(0, 0.5, 1)(18446744073709551600 + number) AS huge FROM numbers(10) GROUP BY k ORDER BY k;
--: k UInt8	huge Array(UInt64)
--> 0	[18446744073709551600,18446744073709551604,18446744073709551608]
--> 1	[18446744073709551601,18446744073709551605,18446744073709551609]
SELECT quantileExactWeighted(number, number) AS a, quantileInterpolatedWeighted(0.33)(number * 10, 2) AS b, quantileExactWeightedInterpolated(0.25)(number, 3) AS c FROM numbers(10);
--: a UInt64	b UInt64	c Float64
--> 7	28	2
SELECT quantilesTiming(0.1, 0.5, 1)(number * 4000) AS a, quantilesTDigest(0.1, 0.33, 0.9)(number * number) AS b, quantileBFloat16(number * 1001) AS c FROM numbers(10);
--: a Array(Float32)	b Array(Float32)	c Float64
--> [4000,20000,30000]	[0,9,64]	4000
SELECT quantile(number) AS a, quantileExact(number) AS b, quantilesTiming(0.5)(number) AS c FROM numbers(0);
--: a Float64	b UInt64	c Array(Float32)
--> nan	0	[nan]
SELECT quantile(2)(1);
--! PARAMETER_OUT_OF_BOUND
SELECT quantilesExact(0.9, 0.1, 0.5, 0.5, 1, 0)(number * 7919 % 1009) AS a, quantilesExactInclusive(0.75, 0.25, 0.3125, 0.875)(number * 7919 % 1009) AS b FROM numbers(500);
--: a Array(UInt16)	b Array(Float64)
--> [907,100,505,505,1006,0]	[754.75,252.25,315.9375,879.875]
