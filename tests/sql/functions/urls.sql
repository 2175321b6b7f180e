CREATE TABLE urls (u String) ENGINE = Memory;
INSERT INTO urls VALUES ('https://www.a.com.tr:80/p/q?x=1&y=2#f'), ('//a.b.org?x'), ('http://me@a.io/'), ('a.io'), ('');
SELECT u, protocol(u) AS a, domain(u) AS b, topLevelDomain(u) AS c, firstSignificantSubdomain(u) AS d, cutToFirstSignificantSubdomain(u) AS e, port(u) AS f FROM urls ORDER BY u;
--: u String	a String	b String	c String	d String	e String	f UInt16
--> 						0
--> //a.b.org?x		a.b.org	org	b	b.org	0
--> a.io		a.io	io	a	a.io	0
--> http://me@a.io/	http	a.io	io	a	a.io	0
--> https://www.a.com.tr:80/p/q?x=1&y=2#f	https	www.a.com.tr	tr	a	a.com.tr	80
SELECT u, path(u) AS a, queryString(u) AS b, fragment(u) AS c, cutWWW(u) AS d, cutQueryString(u) AS e, extractURLParameter(u, 'y') AS f, cutURLParameter(u, 'x') AS g, URLPathHierarchy(u) AS h FROM urls ORDER BY u;
--: u String	a String	b String	c String	d String	e String	f String	g String	h Array(String)
--> 								[]
--> //a.b.org?x		x		//a.b.org?x	//a.b.org		//a.b.org?x	[]
--> a.io				a.io	a.io		a.io	[]
--> http://me@a.io/	/			http://me@a.io/	http://me@a.io/		http://me@a.io/	[]
--> https://www.a.com.tr:80/p/q?x=1&y=2#f	/p/q	x=1&y=2	f	https://a.com.tr:80/p/q?x=1&y=2#f	https://www.a.com.tr:80/p/q#f	2	https://www.a.com.tr:80/p/q?y=2#f	['/p/','/p/q?','/p/q?x=1&y=2#','/p/q?x=1&y=2#f']
SELECT encodeURLComponent('a b/é') AS a, decodeURLFormComponent('a+%41%4x') AS b, extractURLParameterNames('/?a=1&b=2') AS c;
--: a String	b String	c Array(String)
--> a%20b%2F%C3%A9	a A%4x	['a','b']
SELECT IPv4NumToString(IPv4StringToNum('1.2.3.4')) AS a, IPv6NumToString(IPv6StringToNum('1.2.3.4')) AS b, IPv4CIDRToRange(toIPv4('10.1.2.3'), 12) AS c, cutIPv6(toIPv6('1::ffff'), 1, 0) AS d, isIPAddressInRange('10.1.2.3', '10.0.0.0/8') AS e, IPv4StringToNumOrNull('x') AS f;
--: a String	b String	c Tuple(IPv4, IPv4)	d String	e UInt8	f Nullable(UInt32)
--> 1.2.3.4	::ffff:1.2.3.4	('10.0.0.0','10.15.255.255')	1::ff00	1	\N
SELECT IPv4StringToNum('x');
--! CANNOT_PARSE_IPV4
SELECT netloc('http://me:secret@a.io:80/p') AS location;
--: location String
--> me:secret@a.io:80
