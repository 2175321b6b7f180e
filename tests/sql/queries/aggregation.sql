CREATE TABLE sales (shop String, item Nullable(String), day Date, amount Int32) ENGINE = MergeTree ORDER BY (shop, day);
INSERT INTO sales VALUES ('a', 'tea', '2024-01-01', 5), ('a', 'jam', '2024-01-02', -2), ('b', 'tea', '2024-01-01', 7), ('b', NULL, '2024-02-01', 1), ('c', NULL, '2024-02-03', 4);
SELECT item, count(), sum(amount), min(day) FROM sales GROUP BY item ORDER BY item;
--: item Nullable(String)	count() UInt64	sum(amount) Int64	min(day) Date
--> jam	1	-2	2024-01-02
--> tea	2	12	2024-01-01
--> \N	2	5	2024-02-01
SELECT shop, sum(amount) AS total FROM sales GROUP BY 1 HAVING total > 3 AND shop != 'c' ORDER BY 1;
--: shop String	total Int64
--> b	8
SELECT toMonth(day), upper(shop), max(amount) + 1 FROM sales GROUP BY ALL ORDER BY ALL;
--: toMonth(day) UInt8	upper(shop) String	plus(max(amount), 1) Int64
--> 1	A	6
--> 1	B	8
--> 2	B	2
--> 2	C	5
SELECT amount, amount - 1, 'k', count() FROM sales GROUP BY amount, amount - 1, 'k' ORDER BY amount LIMIT 2;
--: amount Int32	minus(amount, 1) Int64	\'k\' String	count() UInt64
--> -2	-3	k	1
--> 1	0	k	1
SELECT sum(amount + 1), sum(amount - 300), sum(toUInt8(amount) - 7) FROM sales;
--: sum(plus(amount, 1)) Int64	sum(minus(amount, 300)) Int64	sum(minus(toUInt8(amount), 7)) Int64
--> 20	-1485	236
SELECT (toLowCardinality(shop) AS key) || '!' AS loud FROM sales GROUP BY key HAVING key > 'a' ORDER BY loud;
--: loud LowCardinality(String)
--> b!
--> c!
SELECT [amount % 2] AS a, (shop = 'a', 1) AS t, count() FROM sales GROUP BY a, t ORDER BY a, t;
--: a Array(Int16)	t Tuple(UInt8, UInt8)	count() UInt64
--> [0]	(0,1)	1
--> [0]	(1,1)	1
--> [1]	(0,1)	2
--> [1]	(1,1)	1
SELECT count(), sum(amount), max(item) FROM sales WHERE amount > 100;
--: count() UInt64	sum(amount) Int64	max(item) Nullable(String)
--> 0	0	\N
SELECT count() FROM sales WHERE amount > 100 GROUP BY shop;
--: count() UInt64
SELECT shop, uniqExact(item), avg(amount) FROM sales GROUP BY shop WITH TOTALS HAVING shop != 'c' ORDER BY shop LIMIT 1;
--: shop String	uniqExact(item) UInt64	avg(amount) Float64
--> a	2	1.5
--> 
--> 	2	2.75
SELECT shop, item, sum(amount), grouping(shop, item) AS g FROM sales GROUP BY ROLLUP (shop, item) ORDER BY g, shop, item;
--: shop String	item Nullable(String)	sum(amount) Int64	g UInt64
--> a	jam	-2	0
--> a	tea	5	0
--> b	tea	7	0
--> b	\N	1	0
--> c	\N	4	0
--> a	\N	3	1
--> b	\N	8	1
--> c	\N	4	1
--> 	\N	15	3
SELECT shop, amount % 2 AS odd, count() FROM sales GROUP BY CUBE (shop, odd) ORDER BY shop, odd SETTINGS group_by_use_nulls = 1;
--: shop Nullable(String)	odd Nullable(Int16)	count() UInt64
--> a	0	1
--> a	1	1
--> a	\N	2
--> b	1	2
--> b	\N	2
--> c	0	1
--> c	\N	1
--> \N	0	2
--> \N	1	3
--> \N	\N	5
SELECT amount, amount % 2, count() FROM sales WHERE shop = 'a' GROUP BY ROLLUP (amount, amount % 2) ORDER BY ALL SETTINGS group_by_use_nulls = 1;
--: amount Nullable(Int32)	modulo(amount, 2) Nullable(Int16)	count() UInt64
--> -2	0	1
--> -2	\N	1
--> 5	1	1
--> 5	\N	1
--> \N	\N	2
SELECT k, shop, count() FROM (SELECT 'k' AS k, shop FROM sales) GROUP BY GROUPING SETS ((k), (shop), ()) ORDER BY ALL;
--: k String	shop String	count() UInt64
--> 		5
--> 	a	2
--> 	b	2
--> 	c	1
--> k		5
SELECT count() FROM sales WHERE 0 GROUP BY GROUPING SETS ((shop), ());
--: count() UInt64
--> 0
SELECT DISTINCT item FROM sales ORDER BY item DESC NULLS FIRST;
--: item Nullable(String)
--> \N
--> tea
--> jam
SELECT amount FROM sales GROUP BY shop;
--! NOT_AN_AGGREGATE
SELECT shop FROM sales WHERE count() > 1;
--! ILLEGAL_AGGREGATION
SELECT sum(count()) FROM sales;
--! ILLEGAL_AGGREGATION
-- Enough groups for two levels, with keys of one word, of several, and of strings.
SELECT count(), sum(c), max(c) FROM (SELECT count() AS c FROM numbers_mt(60000) GROUP BY intHash64(number % 25000)) SETTINGS max_block_size = 5000;
--: count() UInt64	sum(c) UInt64	max(c) UInt64
--> 25000	60000	3
SELECT count(), sum(s), sum(u) FROM (SELECT sum(number) AS s, uniqExact(number % 3) AS u FROM numbers_mt(40000) GROUP BY toString(number % 20000), intHash64(number % 2)) SETTINGS max_block_size = 5000;
--: count() UInt64	sum(s) UInt64	sum(u) UInt64
--> 20000	799980000	40000
SELECT shop, count() FROM sales GROUP BY ROLLUP (shop) WITH TOTALS ORDER BY shop SETTINGS group_by_use_nulls = 1;
--: shop Nullable(String)	count() UInt64
--> a	2
--> b	2
--> c	1
--> \N	5
--> 
--> 	5
SELECT shop, count(DISTINCT item), 1 FROM sales GROUP BY shop ORDER BY shop;
--: shop String	countDistinct(item) UInt64	1 UInt8
--> a	2	1
--> b	1	1
--> c	0	1
SELECT shop, min(item), argMax(amount, shop) > -5 FROM sales GROUP BY shop ORDER BY shop;
--: shop String	min(item) Nullable(String)	greater(argMax(amount, shop), -5) UInt8
--> a	jam	1
--> b	tea	1
--> c	\N	1
-- Sums of decimals leave 64 bits.
SELECT number % 2 AS k, sum(toDecimal64(number + 900000000000000000, 0)), sum(toDecimal64(number, 2) - 600) FROM numbers(1000) GROUP BY k ORDER BY k SETTINGS max_block_size = 500;
--: k UInt8	sum(toDecimal64(plus(number, 900000000000000000), 0)) Decimal(38, 0)	sum(minus(toDecimal64(number, 2), 600)) Decimal(38, 2)
--> 0	450000000000000249500	-50500
--> 1	450000000000000250000	-50000
SELECT count() FROM sales WHERE 0 GROUP BY shop WITH ROLLUP;
--: count() UInt64
SELECT 1 AS one FROM numbers(2) GROUP BY ALL;
--: one UInt8
--> 1
--> 1
SELECT 1 AS one FROM numbers(0) GROUP BY ALL;
--: one UInt8
SELECT ifNull(1, number) AS one FROM numbers(2) GROUP BY ALL;
--: one UInt8
--> 1
SELECT ifNull(1, number) AS one FROM numbers(0) GROUP BY ALL;
--: one UInt8
