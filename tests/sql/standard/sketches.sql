-- ours: small groups are exact
SELECT uniqHLL12(number % 512) AS a, uniqCombined(toString(number)) AS b, uniqTheta(number % 4096, 'x') AS c, approx_count_distinct(nullIf(number % 2049, 0)) AS d, uniqHLL12(arrayJoin([0e0, -0e0])) AS e FROM numbers(5000);
--: a UInt64	b UInt64	c UInt64	d UInt64	e UInt64
--> 512	5000	4096	2048	1
-- ours: no rows count as 0
SELECT approx_count_distinct(number) AS a, uniqTheta(number) AS b, approx_quantile(number, 0.5) AS c FROM numbers(0);
--: a UInt64	b UInt64	c Nullable(UInt64)
--> 0	0	\N
-- ours: stored states hold these hashes, so the estimates of large groups must never change
SELECT uniqHLL12(number) AS a, uniqCombined(toString(number)) AS b, uniqTheta(number) AS c, approx_count_distinct([number]) AS d, uniqCombined(12)(number) AS e FROM numbers(40000);
--: a UInt64	b UInt64	c UInt64	d UInt64	e UInt64
--> 40610	39927	40197	40210	40610
-- ours: merged states of any sizes give what one does
SELECT uniqHLL12Merge(a) = (SELECT uniqHLL12(number) FROM numbers(20000)) AS a, uniqThetaMerge(b) = (SELECT uniqTheta(number) FROM numbers(20000)) AS b, abs(quantileTDigestMerge(0.9)(c) - 18000) < 40 AS c FROM (SELECT uniqHLL12State(number) AS a, uniqThetaState(number) AS b, quantileTDigestState(number) AS c FROM numbers(20000) GROUP BY length(toString(number)));
--: a Nullable(Bool)	b Nullable(Bool)	c Nullable(Bool)
--> true	true	true
-- ours: states are bounded
SELECT byteSize(uniqHLL12State(number)) < 4200 AS a, byteSize(uniqThetaState(number)) < 50000 AS b, byteSize(quantileTDigestState(number)) < 40000 AS c FROM numbers(40000);
--: a Bool	b Bool	c Bool
--> true	true	true
-- ours: a digest keeps the ends, and is closest near them
SELECT q[1] AS least, abs(q[2] - 40) <= 2 AS low, abs(q[3] - 20000) < 200 AS middle, q[4] AS greatest FROM (SELECT approx_quantile(number * 7919 % 40000, [0, 0.001, 0.5, 1]) AS q FROM numbers(40000)) AS s;
--: least Nullable(UInt16)	low Nullable(Bool)	middle Nullable(Bool)	greatest Nullable(UInt16)
--> 0	true	true	39999
-- ours: as in DuckDB
SELECT approx_quantile(number, 0.5) AS a, approx_quantile(number::DOUBLE, [0.1, 0.5, 0.9]) AS b, approx_quantile(number::DECIMAL(9, 2), 0.5) AS c FROM numbers(4);
--: a Nullable(UInt64)	b Array(Float64)	c Nullable(Decimal(9, 2))
--> 2	[0,1.5,3]	1.5
SELECT approx_quantile(number, 2) FROM numbers(4);
--! PARAMETER_OUT_OF_BOUND
