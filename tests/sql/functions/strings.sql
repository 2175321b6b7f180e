SELECT s, length(s) AS a, lengthUTF8(s) AS b, empty(s) AS c, upper(s) AS d, upperUTF8(s) AS e, reverseUTF8(s) AS f, initcap(s) AS g FROM (SELECT arrayJoin(['', 'né', 'two words']) AS s) ORDER BY s;
--: s String	a UInt64	b UInt64	c UInt8	d String	e String	f String	g String
--> 	0	0	1				
--> né	3	2	0	Né	NÉ	én	Né
--> two words	9	9	0	TWO WORDS	TWO WORDS	sdrow owt	Two Words
SELECT n, substring('hello', n) AS a, substring('hello', n, 2) AS b, substring('hello', 2, n) AS c, left('hello', n) AS d, right('hello', n) AS e, substringUTF8('néon', n, 2) AS f FROM (SELECT arrayJoin([-7, -2, 0, 2, 9]) AS n) ORDER BY n;
--: n Int16	a String	b String	c String	d String	e String	f String
--> -7	hello					
--> -2	lo	lo	el	hel	llo	on
--> 0						
--> 2	ello	el	el	he	lo	éo
--> 9			ello	hello	hello	
SELECT concat('a', 1, [2], toDate(0)) AS a, concat('a', NULL) AS b, concat([1], [2]) AS c, concatWithSeparator('-', 'a', 'b') AS d, repeat('ab', 2) AS e;
--: a String	b Nullable(Nothing)	c Array(UInt8)	d String	e String
--> a1[2]1970-01-01	\N	[1,2]	a-b	abab
SELECT leftPad('7', 4, 'ab') AS a, rightPadUTF8('né', 3, 'é') AS b, leftPad('hello', 2) AS c, trimBoth('  a b ') AS d, trimLeft('xyax', 'yx') AS e;
--: a String	b String	c String	d String	e String
--> aba7	néé	he	a b	ax
SELECT replaceAll('a-b-c', '-', '+') AS a, replaceOne('a-b-c', '-', '') AS b, translate('abc', 'ab', 'x') AS c, overlay('hello', 'XY', -2, 0) AS d, substringIndex('a.b.c', '.', -2) AS e;
--: a String	b String	c String	d String	e String
--> a+b+c	ab-c	xc	helXYlo	b.c
SELECT toValidUTF8('a\xff\xffb') AS a, isValidUTF8('\xff') AS b, soundex('Tymczak') AS c, empty(toFixedString('', 2)) AS d;
--: a String	b UInt8	c String	d UInt8
--> a�b	0	T522	1
SELECT splitByChar(',', 'a,,b') AS a, splitByString('', 'ab') AS b, splitByRegexp('\\d+', 'a12b3') AS c, splitByWhitespace(' a  b') AS d, tokens('a_b é,c') AS e, ngrams('néon', 3) AS f, arrayStringConcat([1, NULL, 2], '-') AS g;
--: a Array(String)	b Array(String)	c Array(String)	d Array(String)	e Array(String)	f Array(String)	g String
--> ['a','','b']	['a','b']	['a','b','']	['a','b']	['a','b','é','c']	['néo','éon']	1-2
SELECT editDistance('kitten', 'sitting') AS a, damerauLevenshteinDistance('ab', 'ba') AS b, jaroWinklerSimilarity('abc', 'abd') AS c, stringJaccardIndex('abc', 'abd') AS d;
--: a UInt64	b UInt64	c Float64	d Float64
--> 3	1	0.8222222222222222	0.5
SELECT repeat('a', 2000000);
--! TOO_LARGE_STRING_SIZE
SELECT lower(1);
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT extractKeyValuePairs('a:b:c, :d, e f:g;"k 1":"v,1"') AS a, parseTimeDelta('1h 30.5min') AS b, conv('ff', 16, 2) AS c, reverseBySeparator('a.b.c') AS d, extractTextFromHTML('<p>a<b>b</b> <script>1</script>c</p>') AS e;
--: a Map(String, String)	b Float64	c String	d String	e String
--> {'a':'b:c','f':'g','k 1':'v,1'}	5430	11111111	c.b.a	a b c
SELECT ngramDistance('abcde', 'abcdf') AS a, ngramSearchCaseInsensitive('ABCDE', 'bcdef') AS b, hasAllTokens('a big cat', 'cat a') AS c, hasAnyTokens('a big cat', ['dog']) AS d;
--: a Float32	b Float32	c UInt8	d UInt8
--> 0.5	0.5	1	0
