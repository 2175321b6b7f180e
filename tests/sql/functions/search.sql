CREATE TABLE words (w String) ENGINE = Memory;
INSERT INTO words VALUES (''), ('ab'), ('cab'), ('a'), ('bAB'), ('a%b'), ('aéb'), ('abab');
SELECT w, w LIKE '%ab%' AS a, w LIKE 'a%b' AS b, w LIKE 'a_b' AS c, w LIKE 'a\\%b' AS d, w ILIKE '%ab' AS e, w NOT LIKE '%a%b%b' AS f, 'cab' LIKE concat('%', w) AS g, w ILIKE '%É%' AS h FROM words ORDER BY w;
--: w String	a UInt8	b UInt8	c UInt8	d UInt8	e UInt8	f UInt8	g UInt8	h UInt8
--> 	0	0	0	0	0	1	1	0
--> a	0	0	0	0	0	1	0	0
--> a%b	0	1	1	1	0	1	1	0
--> ab	1	1	0	0	1	1	1	0
--> abab	1	1	0	0	1	0	0	0
--> aéb	0	1	1	0	0	1	0	1
--> bAB	0	0	0	0	1	1	0	0
--> cab	1	0	0	0	1	1	1	0
SELECT w, position(w, 'ab') AS a, position(w, 'b', 3) AS b, positionUTF8(w, 'b') AS c, positionCaseInsensitive(w, 'ab') AS d, countSubstrings(w, 'ab') AS e, startsWith(w, 'a') AS f, endsWith(w, 'ab') AS g FROM words ORDER BY w;
--: w String	a UInt64	b UInt64	c UInt64	d UInt64	e UInt64	f UInt8	g UInt8
--> 	0	0	0	0	0	0	0
--> a	0	0	0	0	0	1	0
--> a%b	0	3	3	0	0	1	0
--> ab	1	0	2	1	1	1	1
--> abab	1	4	2	1	2	1	1
--> aéb	0	4	3	0	0	1	0
--> bAB	0	0	1	2	0	0	0
--> cab	2	3	3	2	1	0	1
SELECT multiSearchAny('hello', ['x', 'l']) AS a, multiSearchAllPositions('hello', ['o', 'x']) AS b, multiSearchFirstIndex('hello', ['x', 'l']) AS c, hasToken('a big cat', 'big') AS d, hasSubsequence('hello', 'hlo') AS e;
--: a UInt8	b Array(UInt64)	c UInt64	d UInt8	e UInt8
--> 1	[5,0]	2	1	1
SELECT match('a\nb', 'a.b') AS a, match('é', '\\w') AS b, match('a{b', 'a{b') AS c, match('[', '[[a]') AS d, multiMatchAny('hello', ['^x', 'l+']) AS e;
--: a UInt8	b UInt8	c UInt8	d UInt8	e UInt8
--> 1	0	1	1	1
SELECT extract('a12b', '\\d+') AS a, extractAll('a1b22', '[a-z](\\d+)') AS b, extractGroups('a=1', '(.)=(.)') AS c, extractAllGroupsHorizontal('a=1 b=2', '(.)=(.)') AS d, countMatches('a1b22', '\\d+') AS e;
--: a String	b Array(String)	c Array(String)	d Array(Array(String))	e UInt64
--> 12	['1','22']	['a','1']	[['a','b'],['1','2']]	2
SELECT replaceRegexpAll('abc', 'b*', '-') AS a, replaceRegexpOne('a1b2', '(\\d)', '<\\1>') AS b, replaceRegexpAll('abc', '$', '!') AS c;
--: a String	b String	c String
--> -a--c-	a<1>b2	abc!
SELECT replaceRegexpAll(u, '^\\w+://([^/]+)/.*$', '\\1') AS host FROM (SELECT arrayJoin(['ftp://a.b/c/d', 'ftp://a.b', 'no']) AS u) ORDER BY host;
--: host String
--> a.b
--> ftp://a.b
--> no
SELECT match('a', '(');
--! CANNOT_COMPILE_REGEXP
SELECT 'a' LIKE 'a\\';
--! CANNOT_PARSE_ESCAPE_SEQUENCE
