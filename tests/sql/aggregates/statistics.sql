SELECT varPop(number) AS a, round(varSamp(number), 9) AS b, round(stddevPop(number), 9) AS c, round(stddevSampStable(number), 9) AS d FROM numbers(10);
--: a Float64	b Float64	c Float64	d Float64
--> 8.25	9.166666667	2.872281323	3.027650354
SELECT round(skewPop(number * number), 9) AS a, round(kurtSamp(number), 9) AS b, round(corr(number, number * number), 9) AS c, covarPop(number, -number) AS d FROM numbers(10);
--: a Float64	b Float64	c Float64	d Float64
--> 0.673570106	1.438363636	0.962690737	-8.25
SELECT varSamp(number) AS a, corr(number, number) AS b FROM numbers(1);
--: a Float64	b Float64
--> nan	nan
SELECT simpleLinearRegression(number, 2 * number + 1) AS line, regr_slope(3 * number, number) AS slope, corrMatrix(number, -number) AS matrix FROM numbers(10);
--: line Tuple(k Float64, b Float64)	slope Float64	matrix Array(Array(Float64))
--> (2,1)	3	[[1,-1],[-1,1]]
SELECT round(entropy(number % 3), 9) AS a, round(rankCorr(number, number % 3), 9) AS b, round(cramersV(number % 2, number % 4), 9) AS c, round(contingency(number % 2, number % 4), 9) AS d, round(theilsU(number % 4, number % 2), 9) AS e FROM numbers(12);
--: a Float64	b Float64	c Float64	d Float64	e Float64
--> 1.584962501	0.276223776	1	0.707106781	0.5
SELECT arrayReduce('histogram(3)', range(10)) AS bins, arrayReduce('deltaSum', [1, 3, 0, 2]) AS rises;
--: bins Array(Tuple(Float64, Float64, Float64))	rises UInt8
--> [(0,3,3.75),(3,6,2.5),(6,9,3.75)]	4
SELECT maxIntersections(number, number + 3) AS a, maxIntersectionsPosition(number, number + 3) AS b, intervalLengthSum(number * 2, number * 2 + number % 4) AS c, boundingRatio(number, number * 3) AS d, sparkbar(5)(number, number + 1) AS e FROM numbers(10);
--: a UInt64	b UInt64	c UInt64	d Float64	e String
--> 3	2	13	3	▁▃▄▆█
SELECT round(studentTTest(number, number % 2).2, 9) AS a, round(welchTTest(number * number, number > 2).2, 9) AS b, round(analysisOfVariance(number, number % 3).2, 9) AS c, round(mannWhitneyUTest(number % 7, number % 2).2, 9) AS d, round(mannWhitneyUTest('greater')(number, number % 2).2, 9) AS e FROM numbers(10);
--: a Float64	b Float64	c Float64	d Float64	e Float64
--> 0.630536076	0.008064238	0.937796799	0.916051072	0.734565348
SELECT largestTriangleThreeBuckets(4)(number, number * number % 7) AS points FROM numbers(10);
--: points Array(Tuple(Float64, Float64))
--> [(0,0),(2,4),(7,0),(9,4)]
