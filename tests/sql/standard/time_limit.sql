-- Each of these statements would never end, but for its limit.
CREATE TABLE source (a UInt64);
CREATE TABLE target (a UInt64);
CREATE MATERIALIZED VIEW endless TO target AS SELECT a FROM source WHERE a < (SELECT max(number) FROM system.numbers);
INSERT INTO source SETTINGS max_execution_time = 0.05 VALUES (1);
--! TIMEOUT_EXCEEDED
INSERT INTO source SELECT 1 SETTINGS max_execution_time = 0.05;
--! TIMEOUT_EXCEEDED
DROP VIEW endless;

-- The SETTINGS of a view or a subquery do not lift the statement's limit.
CREATE VIEW unlimited AS SELECT max(number) AS top FROM system.numbers SETTINGS max_execution_time = 0;
CREATE MATERIALIZED VIEW endless TO target AS SELECT a + (SELECT top FROM unlimited) AS a FROM source SETTINGS max_execution_time = 0;
INSERT INTO source SETTINGS max_execution_time = 0.05 VALUES (1);
--! TIMEOUT_EXCEEDED
SELECT * FROM unlimited SETTINGS max_execution_time = 0.05;
--! TIMEOUT_EXCEEDED
SELECT (SELECT max(number) FROM system.numbers SETTINGS max_execution_time = 0) SETTINGS max_execution_time = 0.05;
--! TIMEOUT_EXCEEDED
CREATE TABLE made AS SELECT * FROM unlimited SETTINGS max_execution_time = 0.05;
--! TIMEOUT_EXCEEDED
SELECT count() AS n FROM (SELECT * FROM source UNION ALL SELECT * FROM target);
--: n UInt64
--> 0
