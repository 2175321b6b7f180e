CREATE DATABASE shop;
CREATE FUNCTION withTax AS (net) -> net * 2;
CREATE TABLE every_type (
    id UInt32, flag Bool, small Int8, wide Int256, real Float32, price Decimal(18, 4), text String, code FixedString(2),
    label LowCardinality(Nullable(String)), day Date, old Date32, at DateTime('Asia/Tokyo'), fine DateTime64(6),
    mood Enum8('up' = 1, 'down' = -1), key UUID, v4 IPv4, v6 IPv6, maybe Nullable(UInt16),
    lists Array(Array(Nullable(String))), pair Tuple(a UInt8, b LowCardinality(String)), tags Map(String, Array(Int32)),
    nest Nested(x UInt8, y String), doubled UInt64 MATERIALIZED id * 2, next ALIAS id + 1 COMMENT 'it''s next',
    CONSTRAINT small_id CHECK id < 1000000
) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (id % 3, text DESC, id);
INSERT INTO every_type SELECT number, number % 2, number - 20, toInt256(number) * -1000000000000000000 * 1000000000000000000,
    number / 8, number / 4, concat('é\0', toString(number)), 'ab', if(number % 3 = 0, NULL, toString(number % 2)),
    toDate('2024-01-20') + number, toDate32('1950-01-01') + number, 1700000000 + number, toDateTime64(number / 2, 6),
    if(number % 2, 'up', 'down'), reinterpretAsUUID(MD5(toString(number))), toIPv4(toUInt32(number)), '::1', nullIf(number, 5),
    [[NULL, toString(number)], []], (number, 'p'), map('k', [toInt32(number)]), [1, 2], ['a', 'b'] FROM numbers(40);
CREATE TABLE long ENGINE = Memory AS SELECT number % 7 AS n, toString(number % 3) AS s FROM numbers(20000);
CREATE TABLE shop.sales (item String, net UInt32) ENGINE = Null;
CREATE TABLE shop.totals (
    item String, orders SimpleAggregateFunction(sum, UInt64), total AggregateFunction(sum, UInt32),
    rows AggregateFunction(count), mean AggregateFunction(avg, UInt32), least AggregateFunction(min, UInt32),
    last AggregateFunction(argMax, String, UInt32), prices AggregateFunction(uniq, UInt32),
    names AggregateFunction(uniqExact, String), middle AggregateFunction(quantiles(0.5, 0.9), UInt32),
    listed AggregateFunction(groupArray, UInt32), spread AggregateFunction(varPop, UInt32),
    top AggregateFunction(topK(2), UInt32), byPrice AggregateFunction(sumMap, Array(UInt32), Array(UInt8)),
    large AggregateFunction(countIf, UInt8)
) ENGINE = AggregatingMergeTree ORDER BY item;
CREATE MATERIALIZED VIEW shop.adding TO shop.totals AS SELECT item, count() AS orders, sumState(net) AS total,
    countState() AS rows, avgState(net) AS mean, minState(net) AS least, argMaxState(toString(net), net) AS last,
    uniqState(net) AS prices, uniqExactState(item) AS names, quantilesState(0.5, 0.9)(net) AS middle,
    groupArrayState(net) AS listed, varPopState(net) AS spread, topKState(2)(net) AS top,
    sumMapState([net], [toUInt8(1)]) AS byPrice, countIfState(net > 3) AS large FROM shop.sales GROUP BY item;
INSERT INTO shop.sales VALUES ('tea', 3), ('tea', 5), ('jam', 4);
INSERT INTO shop.sales VALUES ('tea', 3);
CREATE TABLE shop.stock (item String, amount Int32, version UInt8) ENGINE = ReplacingMergeTree(version) ORDER BY item;
INSERT INTO shop.stock VALUES ('tea', 10, 2), ('jam', 1, 1);
INSERT INTO shop.stock VALUES ('tea', 99, 1);
CREATE VIEW shop.scarce AS SELECT item, withTax(amount) AS worth FROM shop.stock FINAL WHERE amount < 50;
CREATE VIEW shop.named AS SELECT amount FROM shop.stock FINAL WHERE item = {item:String};
