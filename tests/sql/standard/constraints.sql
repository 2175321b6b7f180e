CREATE TABLE teams (id INTEGER PRIMARY KEY, code TEXT UNIQUE, size INTEGER CHECK (size > 0));
INSERT INTO teams VALUES (1, 'a', 1), (2, NULL, NULL), (3, NULL, 3);
INSERT INTO teams VALUES (1, 'b', 1);
--! VIOLATED_CONSTRAINT
INSERT INTO teams VALUES (4, 'b', 1), (5, 'b', 1);
--! VIOLATED_CONSTRAINT
INSERT INTO teams VALUES (NULL, 'b', 1);
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
INSERT INTO teams VALUES (4, 'b', 0);
--! VIOLATED_CONSTRAINT
UPDATE teams SET code = 'a' WHERE id = 2;
--! VIOLATED_CONSTRAINT
UPDATE teams SET size = size - 1;
--! VIOLATED_CONSTRAINT
UPDATE teams AS t SET size = t.size - 1;
--! VIOLATED_CONSTRAINT
UPDATE teams SET id = id + 10;
SELECT * FROM teams ORDER BY id;
--: id Int32	code Nullable(String)	size Nullable(Int32)
--> 11	a	1
--> 12	\N	\N
--> 13	\N	3
-- Foreign keys hold both ways.
CREATE TABLE players (name TEXT, team BIGINT REFERENCES teams, coach TEXT, CONSTRAINT who PRIMARY KEY (name), FOREIGN KEY (coach) REFERENCES players (name));
INSERT INTO players VALUES ('Ada', 11, NULL), ('Bo', NULL, 'Ada');
INSERT INTO players VALUES ('Cy', 1, NULL);
--! VIOLATED_CONSTRAINT
UPDATE players SET coach = 'Di';
--! VIOLATED_CONSTRAINT
DELETE FROM teams WHERE id = 11;
--! VIOLATED_CONSTRAINT
UPDATE teams SET id = 1 WHERE id = 11;
--! VIOLATED_CONSTRAINT
TRUNCATE teams;
--! VIOLATED_CONSTRAINT
DROP TABLE teams;
--! HAVE_DEPENDENT_OBJECTS
ALTER TABLE teams DROP COLUMN id;
--! HAVE_DEPENDENT_OBJECTS
DELETE FROM players WHERE name = 'Ada';
--! VIOLATED_CONSTRAINT
DELETE FROM teams WHERE id = 12;
ALTER TABLE teams RENAME TO clubs;
DELETE FROM clubs;
--! VIOLATED_CONSTRAINT
SHOW CREATE TABLE players;
--: statement String
--> CREATE TABLE default.players (`name` String NOT NULL, `team` Nullable(Int64), `coach` Nullable(String), CONSTRAINT players_team_fkey FOREIGN KEY (team) REFERENCES default.clubs (id), CONSTRAINT who PRIMARY KEY (name), CONSTRAINT players_coach_fkey FOREIGN KEY (coach) REFERENCES default.players (name)) ENGINE = MergeTree
DROP TABLE clubs CASCADE;
INSERT INTO players VALUES ('Cy', 1, NULL);
CREATE TABLE fans (player TEXT REFERENCES players ON DELETE CASCADE);
--! NOT_IMPLEMENTED
CREATE TABLE fans (team BIGINT REFERENCES players (team));
--! HAVE_DEPENDENT_OBJECTS
-- Constraints that are added hold for the rows that are there.
CREATE TABLE pairs (a INTEGER, b DOUBLE);
INSERT INTO pairs VALUES (1, 0), (1, 2), (2, NULL), (2, NULL);
CREATE UNIQUE INDEX by_a ON pairs (a);
--! VIOLATED_CONSTRAINT
ALTER TABLE pairs ADD PRIMARY KEY (a, b);
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
ALTER TABLE pairs ADD CHECK (a < 2);
--! VIOLATED_CONSTRAINT
CREATE UNIQUE INDEX by_both ON pairs (a DESC, b);
CREATE INDEX by_b ON pairs (b);
INSERT INTO pairs VALUES (1, -0e0);
--! VIOLATED_CONSTRAINT
DROP INDEX by_both;
DROP INDEX by_b;
DROP INDEX by_b;
--! BAD_ARGUMENTS
INSERT INTO pairs VALUES (1, 2);
SELECT count(*) FROM pairs;
--: count() UInt64
--> 5
-- Across parts and merges.
CREATE TABLE many (n BIGINT PRIMARY KEY);
INSERT INTO many SELECT number FROM numbers(20000);
INSERT INTO many SELECT number + 20000 FROM numbers(10);
INSERT INTO many VALUES (12345);
--! VIOLATED_CONSTRAINT
INSERT INTO many SELECT number + 20009 FROM numbers(20000);
--! VIOLATED_CONSTRAINT
SELECT count(*) FROM many;
--: count() UInt64
--> 20010
-- With an engine, the primary key only sorts.
CREATE TABLE events (n INTEGER PRIMARY KEY) ENGINE = MergeTree;
INSERT INTO events VALUES (1), (1);
SELECT count(*) FROM events;
--: count() UInt64
--> 2
