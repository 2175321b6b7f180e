CREATE TABLE t (n INTEGER PRIMARY KEY);
BEGIN;
INSERT INTO t VALUES (1);
CREATE TABLE u (n INTEGER);
SELECT count(*) FROM t;
--: count() UInt64
--> 1
ROLLBACK;
SELECT count(*) FROM t;
--: count() UInt64
--> 0
SELECT * FROM u;
--! UNKNOWN_TABLE
START TRANSACTION;
INSERT INTO t VALUES (2);
-- A query that fails leaves the transaction as it was.
SELECT nothing FROM t;
--! UNKNOWN_IDENTIFIER
END;
-- A write that fails takes the transaction with it.
BEGIN TRANSACTION;
INSERT INTO t VALUES (3);
INSERT INTO t VALUES (2);
--! VIOLATED_CONSTRAINT
SELECT count(*) FROM t;
--! INVALID_TRANSACTION
COMMIT;
SELECT * FROM t;
--: n Int32
--> 2
SAVEPOINT here;
--! NOT_IMPLEMENTED
