-- Text functions work on characters.
CREATE TABLE words (id UInt8, word Nullable(String)) ENGINE = Memory;
INSERT INTO words VALUES (1, 'plain'), (2, 'Åsa Løv'), (3, ''), (4, NULL), (5, '東京タワーの夜景');
SELECT length(word) AS chars, octet_length(word) AS bytes, bit_length(word) AS bits, reverse(word) AS reversed FROM words ORDER BY id;
--: chars Nullable(UInt64)	bytes Nullable(UInt64)	bits Nullable(UInt64)	reversed Nullable(String)
--> 5	5	40	nialp
--> 7	9	72	vøL asÅ
--> 0	0	0	
--> \N	\N	\N	\N
--> 8	24	192	景夜のーワタ京東
SELECT substring(word, 2, 2) AS middle, left(word, -1) AS head, right(word, 2) AS tail, position('L' IN word) AS at FROM words ORDER BY id;
--: middle Nullable(String)	head Nullable(String)	tail Nullable(String)	at Nullable(UInt64)
--> la	plai	in	0
--> sa	Åsa Lø	øv	5
--> 			0
--> \N	\N	\N	\N
--> 京タ	東京タワーの夜	夜景	0
SELECT sum(length(repeat('x', number % 20) || if(number % 37 = 0, 'ééééé', ''))) AS chars FROM numbers(100);
--: chars Nullable(UInt64)
--> 965
SELECT length([1, 2, 3]) AS elements, reverse([1, 2]) AS reversed, byteSlice('é', 1, 1) = unhex('C3') AS byte;
--: elements UInt64	reversed Array(UInt8)	byte Bool
--> 3	[2,1]	true
-- Position 0 lies before the first character. A negative one counts from the end, as in ClickHouse.
SELECT substring('éclair', 0, 3) AS a, substr('éclair', 0) AS b, substr('éclair', 0, 0) AS c, substr('café', -2) AS d, substring('éclair' FOR 2) AS e;
--: a String	b String	c String	d String	e String
--> éc	éclair		fé	éc
SELECT substring('room 12b' FROM '[0-9]+') AS found, substring('room' FROM '[0-9]+') AS missing;
--: found Nullable(String)	missing Nullable(String)
--> 12	\N
SELECT upper('größe ÿ') AS a, lower('ÀΣ') AS b, initcap('élan vital') AS c, upper('ascii') AS d;
--: a String	b String	c String	d String
--> GRÖẞE Ÿ	àσ	Élan Vital	ASCII
SELECT lpad('é', 4, 'äb') AS a, rpad('héllo', 2, '*') AS b, overlay('héllo' PLACING 'XY' FROM 2 FOR 1) AS c;
--: a String	b String	c String
--> äbäé	hé	hXYllo
SELECT strpos('crème', 'm') AS a, instr('aBb', 'b') AS b, locate('m', 'crème') AS c, starts_with('crème', 'crè') AS d;
--: a UInt64	b UInt64	c UInt64	d Bool
--> 4	3	4	true
-- é and è share their first byte.
SELECT trim(BOTH 'é' FROM 'éèé') AS a, ltrim('èa', 'é') AS b, btrim('xax', 'x') AS c, trim('x' FROM 'xa') AS d, trim(FROM ' a ') AS e;
--: a String	b String	c String	d String	e String
--> è	èa	a	a	a
SELECT translate('héllo', 'él', 'E') AS a, translate('abc', 'a', 'xyz') AS b, ascii('é') AS c, ascii('') AS d, chr(26481) AS e;
--: a String	b String	c Int32	d Int32	e String
--> hEo	xbc	233	0	東
SELECT chr(55296);
--! BAD_ARGUMENTS
SELECT split_part('a→b→c', '→', 2) AS a, split_part('a,b,c', ',', -1) AS b, split_part('a,b', ',', 3) AS c, split_part('a,b', ',', -3) AS d;
--: a String	b String	c String	d String
--> b	c		
SELECT split_part('a,b', ',', 0);
--! BAD_ARGUMENTS
SELECT md5('é') AS digest, to_hex(255) AS digits;
--: digest String	digits String
--> 66ddcd97cfdeabb2f6fb8a999b4bc76f	ff
-- concat skips NULL, and || does not.
SELECT concat(id, ':', word) AS a, concat_ws('-', word, NULL, id) AS b, id || word AS c FROM words WHERE id IN (1, 4) ORDER BY id;
--: a String	b String	c Nullable(String)
--> 1:plain	plain-1	1plain
--> 4:	4	\N
SELECT concat(NULL) AS a, concat_ws(NULL, 'a') AS b, concat_ws(',', NULL) AS c, 'n' || 1 + 2 AS d, 'price ' || 1.50 AS e;
--: a String	b Nullable(Nothing)	c String	d String	e String
--> 	\N		n3	price 1.50
SELECT format('%s: %s%%', 'rate', 5) AS a, format('{} of {}', 1, 'x') AS b, format('<%s>', NULL) AS c;
--: a String	b String	c String
--> rate: 5%	1 of x	<>
SELECT format('%I', 'name');
--! NOT_IMPLEMENTED
-- Patterns.
SELECT 'é' LIKE '_' AS a, 'É' ILIKE 'é' AS b, 'ab' LIKE 'a!b' ESCAPE '!' AS c, 'a\b' LIKE 'a\b' ESCAPE '' AS d, 'ab' ~~ 'a%' AS e, 'Ab' !~~* 'a%' AS f;
--: a Bool	b Bool	c Bool	d Bool	e Bool	f Bool
--> true	true	true	true	true	false
SELECT 'abc' ~ 'b' AS a, 'abc' !~ '^b' AS b, 'abc' ~* 'B' AS c, 'abc' !~* 'B' AS d, regexp_like('abc', 'B', 'i') AS e, regexp_full_match('abc', 'a|ab') AS f;
--: a Bool	b Bool	c Bool	d Bool	e Bool	f Bool
--> true	true	true	false	true	false
SELECT 'abc' SIMILAR TO '(a|b)%' AS a, 'abc' SIMILAR TO 'a.c' AS b, 'abc' NOT SIMILAR TO 'a|abc' AS c, 'a%' SIMILAR TO 'a!%' ESCAPE '!' AS d;
--: a Bool	b Bool	c Bool	d Bool
--> true	false	false	true
SELECT regexp_replace('aba', 'a', 'x') AS a, regexp_replace('aBAb', 'a', 'x', 'gi') AS b, regexp_replace('éb', '(.)(.)', '\2\1') AS c, regexp_replace('a', '', 'x') AS d;
--: a String	b String	c String	d String
--> xba	xBxb	bé	xa
SELECT regexp_replace('a', 'a', 'b', 'q');
--! BAD_ARGUMENTS
SELECT regexp_count('abab', 'a') AS a, regexp_substr('abc', 'x') AS b, regexp_match('ab', '(b)(x)?') AS c, regexp_extract_all('a1b22', '[a-z](\d+)', 1) AS d;
--: a UInt64	b Nullable(String)	c Array(Nullable(String))	d Array(String)
--> 2	\N	['b',NULL]	['1','22']
SELECT regexp_split_to_array(',a1b22', '\d+|,') AS a, regexp_split_to_array('aé', '') AS b;
--: a Array(String)	b Array(String)
--> ['','a','b','']	['a','é']

-- In a file that is named as CSV, spaces belong to a text and not to a number.
SELECT '<' || s || '>' AS s, n FROM format(CSV, 's String, n Int32', E' a , 1 \r\n "b" ,2\n  ,3\nc,4');
--: s String	n Int32
--> < a >	1
--> <b>	2
--> <  >	3
--> <c>	4
SELECT '<' || s || '>' AS s FROM format(CSV, 'n Int32, s String', E'1, a \r\n2,b \n3,c\n');
--: s String
--> < a >
--> <b >
--> <c>
-- CONTRIBUTING.md quotes this one.
SELECT bit_length('né') AS bits;
--: bits UInt64
--> 24

-- A date with a number after it is a name, and no time.
SELECT * FROM format(CSV, E'run,at\n2024-03-01_0002,2024-03-01 00:02\n2024-03-01_0013,2024-03-01T0013');
--: run Nullable(String)	at Nullable(DateTime)
--> 2024-03-01_0002	2024-03-01 00:02:00
--> 2024-03-01_0013	2024-03-01 00:13:00
