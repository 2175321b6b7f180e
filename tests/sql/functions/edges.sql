-- Edge values at which functions once differed from ClickHouse's.
SELECT cityHash64(()), cityHash64(1, ()), sipHash64((), 2);
--: cityHash64(()) UInt64	cityHash64(1, ()) UInt64	sipHash64((), 2) UInt64
--> 16324913028386710556	10577349846663553072	9018765486621316710
SELECT varPopStable(number), varSampStable(number), corrStable(number, number) FROM numbers(0);
--: varPopStable(number) Float64	varSampStable(number) Float64	corrStable(number, number) Float64
--> inf	inf	inf
SELECT varPopStable(number), stddevSampStable(number), covarSampStable(number, number) FROM numbers(1);
--: varPopStable(number) Float64	stddevSampStable(number) Float64	covarSampStable(number, number) Float64
--> 0	inf	inf
SELECT min(t), max(t), argMax(n, t) FROM values('n UInt8, t Tuple(Float64, UInt8)', (1, (nan, 1)), (2, (1, 2)), (3, (2, 3)), (4, (nan, 4)));
--: min(t) Tuple(Float64, UInt8)	max(t) Tuple(Float64, UInt8)	argMax(n, t) UInt8
--> (1,2)	(2,3)	3
SELECT makeDateTime64(1800, 1, 1, 0, 0, 0), makeDateTime64(2400, 1, 1, 0, 0, 0), changeHour(toDate('2149-06-06'), 12), toStartOfISOYear(toDate32('2299-12-31'));
--: makeDateTime64(1800, 1, 1, 0, 0, 0) DateTime64(3)	makeDateTime64(2400, 1, 1, 0, 0, 0) DateTime64(3)	changeHour(toDate(\'2149-06-06\'), 12) DateTime	toStartOfISOYear(toDate32(\'2299-12-31\')) Date
--> 1900-01-01 00:00:00.000	2299-12-31 23:59:59.999	2106-02-07 06:28:15	2148-12-30
SELECT makeDateTime64(2262, 4, 12, 0, 0, 0, 0, 9);
--! DECIMAL_OVERFLOW
SELECT JSONExtract('{"a":19.99}', 'a', 'Decimal(38, 19)'), JSONType('[1]', 18446744073709551615);
--: JSONExtract(\'{"a":19.99}\', \'a\', \'Decimal(38, 19)\') Decimal(38, 19)	JSONType(\'[1]\', 18446744073709551615) Enum8(\'Null\' = 0, \'String\' = 34, \'Array\' = 91, \'Bool\' = 98, \'Double\' = 100, \'Int64\' = 105, \'UInt64\' = 117, \'Object\' = 123)
--> 19.99	Null
SELECT rankCorr(x, y) FROM values('x Float64, y Float64', (1, 2), (nan, 3), (2, 1), (3, 5), (4, nan), (5, 4));
--: rankCorr(x, y) Float64
--> 0.6
SELECT least(0., -0.), greatest([NULL], [0]), least([nan], [0.]), min2(1, nan), max2(nan, 1), roundDown(nan, [1, 5]);
--: least(0., -0.) Float64	greatest([NULL], [0]) Array(Nullable(UInt8))	least([nan], [0.]) Array(Float64)	min2(1, nan) Float64	max2(nan, 1) Float64	roundDown(nan, [1, 5]) Float64
--> -0	[0]	[0]	nan	1	nan
SELECT multiSearchFirstIndex('', ['']), arrayIntersect([(1, ['a']), (NULL, ['c'])], [(1, ['a']), (2, [NULL])]);
--: multiSearchFirstIndex(\'\', [\'\']) UInt64	arrayIntersect([(1, [\'a\']), (NULL, [\'c\'])], [(1, [\'a\']), (2, [NULL])]) Array(Tuple(UInt8, Array(String)))
--> 0	[(1,['a'])]
SELECT decodeHTMLComponent('&auml;&#x41;&amp;'), normalizeUTF8NFD('é') = 'e\xCC\x81', sparseGrams('click');
--: decodeHTMLComponent(\'&auml;&#x41;&amp;\') String	equals(normalizeUTF8NFD(\'é\'), \'é\') UInt8	sparseGrams(\'click\') Array(String)
--> äA&	1	['cli','lic','ick','lick']
SELECT arrayMap(x -> round(x, 6), [colorOKLCHToSRGB((0.452, 0.313214, 264.052)).1, colorSRGBToOKLCH((255, 0, 0)).3]);
--: arrayMap(lambda(tuple(x), round(x, 6)), [tupleElement(colorOKLCHToSRGB((0.452, 0.313214, 264.052)), 1), tupleElement(colorSRGBToOKLCH((255, 0, 0)), 3)]) Array(Float64)
--> [0.330445,29.233885]
SELECT formatRow('CSV', number, 'a'), formatRowNoNewline('JSONEachRow', number AS n), rowNumberInAllBlocks() FROM numbers(2);
--: formatRow(\'CSV\', number, \'a\') String	formatRowNoNewline(\'JSONEachRow\', n) String	rowNumberInAllBlocks() UInt64
--> 0,"a"\n	{"n":0}	0
--> 1,"a"\n	{"n":1}	1
SELECT nonNegativeDerivative(m, t) OVER (ORDER BY t), nonNegativeDerivative(m, t, INTERVAL 1 MINUTE) OVER (ORDER BY t) FROM values('t DateTime, m Int32', (10, 1), (12, 5), (14, 2), (18, 3));
--: nonNegativeDerivative(m, t) OVER (ORDER BY t ASC) Float64	nonNegativeDerivative(m, t, toIntervalMinute(1)) OVER (ORDER BY t ASC) Float64
--> 0	0
--> 2	120
--> 0	0
--> 0.25	15
SELECT nonNegativeDerivative(m, t) OVER (ORDER BY t) AS d FROM values('t DateTime64(3), m Int32', ('2024-01-01 00:00:00.123', 1), ('2024-01-01 00:00:00.127', 3));
--: d Float64
--> 0
--> 500
