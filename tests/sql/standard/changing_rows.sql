CREATE TABLE stock (item TEXT PRIMARY KEY, amount INTEGER NOT NULL DEFAULT 0, note TEXT);
CREATE TABLE moves (item TEXT, change INTEGER);
INSERT INTO stock (item, amount) VALUES ('tea', 10), ('jam', 5), ('oil', 1) RETURNING *;
--: item String	amount Int32	note Nullable(String)
--> tea	10	\N
--> jam	5	\N
--> oil	1	\N
INSERT INTO moves VALUES ('tea', -3), ('tea', -1), ('jam', 2), ('rye', 7);
UPDATE stock s SET amount = s.amount + m.total FROM (SELECT item, sum(change) AS total FROM moves GROUP BY item) m WHERE m.item = s.item RETURNING s.item, amount AS new;
--: item String	new Int32
--> tea	6
--> jam	7
UPDATE stock SET note = (SELECT CAST(max(change) AS TEXT) FROM moves WHERE moves.item = stock.item);
WITH low AS (SELECT min(amount) AS least FROM stock) UPDATE stock SET (amount, note) = (DEFAULT, 'low') WHERE amount = (SELECT least FROM low);
SELECT * FROM stock ORDER BY item;
--: item String	amount Int32	note Nullable(String)
--> jam	7	2
--> oil	0	low
--> tea	6	-1
DELETE FROM moves m WHERE NOT EXISTS (SELECT 1 FROM stock WHERE stock.item = m.item) RETURNING item;
--: item Nullable(String)
--> rye
DELETE FROM moves USING stock WHERE stock.item = moves.item AND stock.amount > 6;
DELETE FROM moves WHERE false RETURNING *;
--: item Nullable(String)	change Nullable(Int32)
SELECT * FROM moves ORDER BY change;
--: item Nullable(String)	change Nullable(Int32)
--> tea	-3
--> tea	-1
-- Conflicts.
INSERT INTO stock VALUES ('tea', 1, NULL), ('fig', 2, NULL), ('fig', 3, NULL) ON CONFLICT DO NOTHING RETURNING item, amount;
--: item String	amount Int32
--> fig	2
INSERT INTO stock (item, amount) VALUES ('nut', 4), ('tea', 1), ('oil', 9) ON CONFLICT (item) DO UPDATE SET amount = stock.amount + EXCLUDED.amount WHERE excluded.amount < 5 RETURNING item, amount;
--: item String	amount Int32
--> nut	4
--> tea	7
INSERT INTO stock (item) VALUES ('tea'), ('tea') ON CONFLICT (item) DO UPDATE SET amount = 1;
--! VIOLATED_CONSTRAINT
INSERT INTO stock (item) VALUES ('tea') ON CONFLICT (amount) DO NOTHING;
--! BAD_ARGUMENTS
INSERT INTO stock (item) VALUES ('tea') ON CONFLICT (item) DO UPDATE SET item = 'jam';
--! VIOLATED_CONSTRAINT
INSERT INTO stock AS s (item) SELECT DISTINCT item FROM moves ON CONFLICT ON CONSTRAINT stock_pkey DO UPDATE SET amount = amount * 2, note = s.item;
INSERT OR REPLACE INTO stock VALUES ('fig', 20, 'new');
INSERT OR IGNORE INTO stock VALUES ('fig', 30, 'ignored');
SELECT * FROM stock ORDER BY item;
--: item String	amount Int32	note Nullable(String)
--> fig	20	new
--> jam	7	2
--> nut	4	\N
--> oil	0	low
--> tea	14	tea
-- MERGE.
MERGE INTO stock t USING (VALUES ('tea', 0), ('jam', 1), ('rye', 2), ('egg', NULL)) AS s (item, amount) ON t.item = s.item
WHEN MATCHED AND s.amount = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET amount = s.amount
WHEN NOT MATCHED AND amount > 0 THEN INSERT VALUES (item, amount, 'merged')
WHEN NOT MATCHED THEN INSERT (item) VALUES (s.item)
WHEN NOT MATCHED BY SOURCE AND t.amount > 10 THEN DELETE;
SELECT * FROM stock ORDER BY item;
--: item String	amount Int32	note Nullable(String)
--> egg	0	\N
--> jam	1	2
--> nut	4	\N
--> oil	0	low
--> rye	2	merged
MERGE INTO stock USING (VALUES ('jam'), ('jam')) AS s (item) ON stock.item = s.item WHEN MATCHED THEN UPDATE SET amount = 0;
--! INCORRECT_DATA
DELETE FROM stock;
SELECT count(*) FROM stock;
--: count() UInt64
--> 0
-- Rows in several parts and granules of a sorted table.
CREATE TABLE long (n Int64, twice Int64, label String) ENGINE = MergeTree PARTITION BY n % 2 ORDER BY -n;
INSERT INTO long SELECT number, 0, toString(number % 3) FROM numbers(20000);
UPDATE long SET twice = 2 * s.number, label = 'set' FROM numbers(0, 21000, 1000) s WHERE s.number = n;
DELETE FROM long USING numbers(10) s WHERE s.number = n;
SELECT count(*), sum(twice), countIf(label = 'set'), countIf(label = 'set' AND twice <> 2 * n) FROM long;
--: count() UInt64	sum(twice) Nullable(Int64)	countIf(equals(label, \'set\')) UInt64	countIf(and(equals(label, \'set\'), notEquals(twice, multiply(2, n)))) UInt64
--> 19990	380000	19	0
