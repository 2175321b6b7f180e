CREATE TABLE events (user UInt8, time UInt32, kind String) ENGINE = Memory;
INSERT INTO events VALUES (1, 1, 'view'), (1, 3, 'cart'), (1, 9, 'buy'), (2, 1, 'view'), (2, 2, 'help'), (2, 3, 'cart'), (2, 4, 'view'), (2, 5, 'cart'), (3, 1, 'buy');
SELECT user, windowFunnel(5)(time, kind = 'view', kind = 'cart', kind = 'buy') AS short, windowFunnel(10)(time, kind = 'view', kind = 'cart', kind = 'buy') AS long, windowFunnel(10, 'strict_order')(time, kind = 'view', kind = 'cart', kind = 'buy') AS strict FROM events GROUP BY user ORDER BY user;
--: user UInt8	short UInt8	long UInt8	strict UInt8
--> 1	2	3	3
--> 2	2	2	1
--> 3	0	0	0
SELECT user, retention(kind = 'view', kind = 'cart', kind = 'buy') AS kept FROM events GROUP BY user ORDER BY user;
--: user UInt8	kept Array(UInt8)
--> 1	[1,1,1]
--> 2	[1,1,0]
--> 3	[0,0,0]
SELECT user, sequenceMatch('(?1).*(?2)')(time, kind = 'view', kind = 'buy') AS a, sequenceCount('(?1)(?2)')(time, kind = 'view', kind = 'cart') AS b, sequenceMatch('(?1)(?t<2)(?2)')(time, kind = 'view', kind = 'cart') AS c FROM events GROUP BY user ORDER BY user;
--: user UInt8	a UInt8	b UInt64	c UInt8
--> 1	1	1	0
--> 2	0	2	1
--> 3	0	0	0
SELECT sequenceMatch('(?3)')(time, 1, 1) FROM events;
--! BAD_ARGUMENTS
