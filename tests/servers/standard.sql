-- One statement on each line, for standard.test.js. Results must be ordered.
CREATE TABLE people (id INTEGER NOT NULL, name TEXT, boss INTEGER, pay DECIMAL(8,2), score DOUBLE, born DATE, seen TIMESTAMP, big BIGINT, ok BOOLEAN DEFAULT true)
INSERT INTO people VALUES (1, 'Émile', NULL, 100.50, 2.5, '1950-02-28', '2024-03-31 01:30:00.25', 9000000000000000000, DEFAULT), (2, 'zoë b', 1, 0.05, 'NaN', '2000-02-29', '1969-12-31 23:59:59.5', 9000000000000000000, false), (3, '', 1, -7.25, -0.5, NULL, '2024-10-27 12:00:00', -1, NULL), (4, NULL, 9, NULL, NULL, '2024-12-30', NULL, NULL, true), (5, 'a\b', 2, 100.50, 3.5, '1999-12-31', '2024-01-01 00:00:00', 7, true)
CREATE TABLE teams AS SELECT boss AS id, count(*) AS size FROM people GROUP BY boss
INSERT INTO teams SELECT id + 10, pay FROM people WHERE pay > 1
SELECT * FROM people ORDER BY id
SELECT * FROM teams ORDER BY id NULLS FIRST
SELECT * FROM people WHERE id > 99
-- Joins and subqueries
SELECT p.id, b.id, b.name FROM people p FULL JOIN people b ON b.id = p.boss ORDER BY 1, 2
SELECT p.id, b.id FROM people p RIGHT JOIN people b ON b.id = p.boss AND p.pay > 0 ORDER BY 1, 2
SELECT p.id, b.id FROM people p JOIN people b ON p.score = b.score ORDER BY 1, 2
SELECT id, (SELECT count(*) FROM people o WHERE o.boss = p.id), (SELECT name FROM people o WHERE o.id = p.boss) FROM people p ORDER BY id
SELECT id, (SELECT id FROM people o WHERE o.boss = p.id) FROM people p -- fails
SELECT id, EXISTS (SELECT 1 FROM people o WHERE o.boss = p.id) FROM people p WHERE NOT EXISTS (SELECT 1 FROM people o WHERE o.id = p.id + 3) ORDER BY id
SELECT id, id IN (SELECT boss FROM people), boss NOT IN (SELECT id FROM people), boss IN (SELECT id FROM people WHERE false), boss NOT IN (1, NULL), pay IN (100.5, 0.054) FROM people ORDER BY id
SELECT (SELECT id FROM people) -- fails
SELECT (SELECT id FROM people WHERE id > 9), EXISTS (SELECT 1 FROM people WHERE id > 9)
WITH RECURSIVE up AS (SELECT id, 0 AS depth FROM people WHERE boss IS NULL UNION ALL SELECT p.id, depth + 1 FROM people p JOIN up ON p.boss = up.id) SELECT * FROM up ORDER BY id
SELECT boss FROM people EXCEPT ALL SELECT id FROM people ORDER BY 1
SELECT boss FROM people EXCEPT SELECT id FROM people ORDER BY 1
SELECT boss FROM people INTERSECT SELECT boss FROM people UNION SELECT 2.5 ORDER BY 1 DESC
SELECT DISTINCT ON (pay) id FROM people ORDER BY pay DESC, id DESC LIMIT 2 OFFSET 1
-- Aggregates and windows
SELECT count(*), sum(id), avg(id), min(name), max(born), stddev(pay), string_agg(name, ','), array_agg(id), bool_and(ok) FROM people WHERE id > 9
SELECT count(DISTINCT pay), sum(DISTINCT pay), avg(pay), avg(big), count(*) FILTER (WHERE ok), sum(id) FILTER (WHERE id > 9), var_pop(id), mode() WITHIN GROUP (ORDER BY pay), median(id) FROM people
SELECT max(score), min(score), arg_max(id, score), max(score) FILTER (WHERE id > 2) FROM people
SELECT sum(big) FROM people -- fails
SELECT array_agg(name ORDER BY born DESC NULLS FIRST), string_agg(name, '/' ORDER BY seen), percentile_disc(0.5) WITHIN GROUP (ORDER BY pay), percentile_cont(0.3) WITHIN GROUP (ORDER BY id DESC) FROM people
SELECT array_agg(id) FROM (SELECT id FROM people ORDER BY name DESC) AS sorted
SELECT boss, ok, grouping(boss, ok), sum(pay) FROM people GROUP BY CUBE (boss, ok) ORDER BY 3, 1, 2
SELECT boss, count(*) FROM people WHERE id > 9 GROUP BY GROUPING SETS ((boss), ())
SELECT id, lag(id) OVER w, lead(name, 2, 'none') OVER w, first_value(boss) OVER w, last_value(name) OVER w, nth_value(pay, 2) OVER w, sum(id) OVER (w ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING), ntile(2) OVER w FROM people WINDOW w AS (ORDER BY id) ORDER BY id
SELECT id, rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, count(pay) OVER w FROM people WINDOW w AS (ORDER BY pay) ORDER BY id
-- Numbers
SELECT id, score > 3, score >= 3, 3 < score, score < 3, score = score, score < id, id < score, score <= score, score <> 2.5 FROM people ORDER BY id
SELECT pay * 1.5, pay / 3, pay - id, round(pay, 1), floor(pay), round(score), round(id * 5, -1), -pay, abs(boss), id % 2, id / 2, greatest(boss, 2), least(pay, NULL) FROM people ORDER BY id
SELECT CAST(pay AS INTEGER), CAST(pay AS TEXT), CAST(pay AS DECIMAL(5,1)), CAST(id AS BOOLEAN), CAST(ok AS TEXT), CAST(CAST(id AS TEXT) AS SMALLINT) FROM people ORDER BY id
SELECT CAST(score AS INTEGER), CAST(score AS DECIMAL(3,0)) FROM people WHERE id <> 2 ORDER BY id
SELECT count(DISTINCT score * 0), count(*) FILTER (WHERE score * 0 IN (SELECT abs(score) * 0 FROM people)) FROM people
SELECT count(*), greatest(score * 0, 1) FROM people GROUP BY score * 0 ORDER BY 1, 2
SELECT big + big FROM people -- fails
SELECT CAST(big AS INTEGER) FROM people -- fails
SELECT CAST(pay AS DECIMAL(4,2)) FROM people -- fails
SELECT CAST(name AS INTEGER) FROM people -- fails
SELECT CASE WHEN big < 10 THEN big * 1000 END FROM people ORDER BY id
-- Text and times
SELECT length(name), upper(name), substring(name, 0, 3), substring(name FROM id), left(name, -1), name || id, concat(name, '!'), position('b' IN name), name LIKE '_m%', coalesce(nullif(trim(name), ''), 'none') FROM people ORDER BY id
SELECT born + 1, born + INTERVAL '1 year', born - DATE '2000-01-01', seen + INTERVAL '1 day 2 hours', CAST(seen AS DATE), CAST(seen AS TEXT), extract(hour FROM seen), extract(year FROM born), seen > born, seen - born > INTERVAL '100 days' FROM people ORDER BY id
SELECT date_trunc('week', born), date_trunc('quarter', born), date_trunc('year', seen), date_trunc('day', seen), date_trunc('hour', seen), date_trunc('second', seen) FROM people ORDER BY id
SELECT coalesce(born, DATE '0001-01-01') FROM people ORDER BY 1
SELECT CAST('2023-02-2' || (id + 4) AS DATE) FROM people -- fails
SELECT v.n, unnest(string_to_array(v.s, ',')) AS part FROM (VALUES (1, 'a,b'), (2, NULL), (3, '')) AS v(n, s) ORDER BY 1, 2
-- Writes
INSERT INTO people (id, pay) VALUES (6, 1000000) -- fails
INSERT INTO people (name) VALUES ('no id') -- fails
INSERT INTO people DEFAULT VALUES -- fails
INSERT INTO people (id, name) VALUES (DEFAULT, 'no id') -- fails
UPDATE people SET pay = pay * 10000 -- fails
UPDATE people SET pay = round(pay / 3, 2), boss = extract(hour FROM seen) WHERE boss <> 9
DELETE FROM people WHERE NOT ok AND id IN (SELECT id FROM teams)
ALTER TABLE people DELETE WHERE id + 7 IN (SELECT id FROM teams)
ALTER TABLE people ADD COLUMN stars SMALLINT DEFAULT 3
ALTER TABLE people RENAME COLUMN big TO huge
INSERT INTO people (id) VALUES (2)
ALTER TABLE people ADD COLUMN stars SMALLINT -- fails
SELECT * FROM people ORDER BY id
DROP TABLE teams
CREATE DATABASE other
CREATE TABLE other."Odd's `name" (n INTEGER DEFAULT -1, "a\b" TEXT DEFAULT 'it''s \n', _c0 DATE DEFAULT '2024-01-02')
INSERT INTO other."Odd's `name" (n) VALUES (DEFAULT), (2)
SELECT * FROM OTHER."Odd's `name" WHERE "a\b" LIKE 'it%' ORDER BY n
TRUNCATE other."Odd's `name"
SELECT count(*) FROM other."Odd's `name"
CREATE TABLE keyed (place INTEGER, id UUID)
INSERT INTO keyed VALUES (2, '00000000-0000-0001-0000-000000000000'), (1, '00000000-0000-0000-0000-000000000002'), (3, NULL)
SELECT place, id > '00000000-0000-0000-0000-000000000002' AS is_later FROM keyed ORDER BY id
SELECT min(id), max(id) FROM keyed
