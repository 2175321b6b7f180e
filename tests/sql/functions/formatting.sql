SELECT formatReadableSize(1536) AS a, formatReadableDecimalSize(-12345) AS b, formatReadableQuantity(1e9) AS c, parseReadableSize('1.5 KiB') AS d, parseReadableSizeOrNull('x') AS e;
--: a String	b String	c String	d UInt64	e Nullable(UInt64)
--> 1.50 KiB	-12.35 KB	1.00 billion	1536	\N
SELECT formatReadableTimeDelta(123456789) AS a, formatReadableTimeDelta(-61.25, 'minutes', 'milliseconds') AS b, formatReadableTimeDelta(0) AS c;
--: a String	b String	c String
--> 3 years, 10 months, 28 days, 21 hours, 33 minutes and 9 seconds	-1 minute, 1 second and 250 milliseconds	0 seconds
SELECT bar(number * 1.7, 0, 5, 4) AS b FROM numbers(4) ORDER BY number;
--: b String
--> 
--> █▎
--> ██▋
--> ████
SELECT format('{} {{and}} {}', 1, 'a') AS a, format('{1}{0}', 'a', 'b') AS b, printf('%05d|%-3s|%.2f|%e|%g|%x|%%', -42, 'a', 1.005, 1500., 0.00001, 255) AS c;
--: a String	b String	c String
--> 1 {and} a	ba	-0042|a  |1.00|1.500000e+03|1e-05|ff|%
SELECT encodeXMLComponent('<a & "b">') AS a, decodeXMLComponent('&#65;&lt;&x;') AS b;
--: a String	b String
--> &lt;a &amp; &quot;b&quot;&gt;	A<&x;
SELECT format('{} {}', 1);
--! BAD_ARGUMENTS
