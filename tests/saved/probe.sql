SELECT *, doubled, next FROM every_type ORDER BY id;
SELECT count(), sum(n), sum(toUInt8(s)) FROM long;
SELECT item, sum(orders), sumMerge(total), countMerge(rows), avgMerge(mean), minMerge(least), argMaxMerge(last),
    uniqMerge(prices), uniqExactMerge(names), quantilesMerge(0.5, 0.9)(middle), arraySort(groupArrayMerge(listed)),
    round(varPopMerge(spread), 6), topKMerge(2)(top), sumMapMerge(byPrice), countIfMerge(large)
    FROM shop.totals GROUP BY item ORDER BY item;
SELECT * FROM shop.scarce ORDER BY item;
INSERT INTO shop.sales VALUES ('jam', 6);
SELECT item, orders, finalizeAggregation(prices) FROM shop.totals FINAL ORDER BY item;
USE shop;
SELECT * FROM named(item = 'tea');
