CREATE TABLE t (a UInt32, b String, unused String) ENGINE = MergeTree ORDER BY a;
INSERT INTO t VALUES (1, 'x', '');
EXPLAIN AST SELECT a + 1 FROM t;
--: explain String
--> SelectWithUnionQuery (children 1)
-->  ExpressionList (children 1)
-->   SelectQuery (children 2)
-->    ExpressionList (children 1)
-->     Function plus (children 1)
-->      ExpressionList (children 2)
-->       Identifier a
-->       Literal UInt64_1
-->    TablesInSelectQuery (children 1)
-->     TablesInSelectQueryElement (children 1)
-->      TableExpression (children 1)
-->       TableIdentifier t
-- ours: the steps are Headrace's.
SELECT explain FROM (EXPLAIN description = 0 SELECT b, count() FROM t WHERE a > 0 GROUP BY b ORDER BY b LIMIT 3 SETTINGS query_plan_enable_optimizations = 1);
--: explain String
--> Expression
-->   Limit
-->     Sorting
-->       Aggregating
-->         ReadFromMergeTree
-- ours: the processors are Headrace's.
SELECT explain FROM (EXPLAIN PIPELINE SELECT a FROM t ORDER BY a DESC LIMIT 1 SETTINGS query_plan_enable_optimizations = 1);
--: explain String
--> (Expression)
-->   (Limit)
-->   Limit
-->     (Sorting)
-->     MergingSortedTransform
-->     PartialSortingTransform
-->       (ReadFromMergeTree)
-->       MergeTreeInReverseOrder 0 → 1
-- ours: the processors are Headrace's.
SELECT trimLeft(explain) AS line FROM (EXPLAIN PIPELINE graph = 1 SELECT number FROM numbers(5) LIMIT 1) WHERE explain LIKE '%n0%';
--: line String
--> n0 [label="NumbersRange"];
--> n0 -> n1;
-- ours: ClickHouse has no such profile.
SELECT replaceRegexpOne(explain, '[0-9.]+ ms', 'some ms') AS line FROM (EXPLAIN ANALYZE SELECT number FROM numbers(9) WHERE number % 3 = 0 SETTINGS max_threads = 1, query_plan_enable_optimizations = 1);
--: line String
--> (Expression)
-->   (ReadFromSystemNumbers)
-->   FilterTransform: 9 → 3 rows, some ms, thread 0
-->   NumbersRange: 0 → 9 rows, some ms, thread 0
-- ours: every subquery is a step, and none runs, or throwIf would fail.
SELECT trimLeft(explain) AS line FROM (EXPLAIN description = 0 WITH w AS (SELECT throwIf(a > 0) AS v FROM t GROUP BY a) SELECT (SELECT max(v) FROM w), count() FROM t WHERE a IN (SELECT v FROM w) SETTINGS query_plan_enable_optimizations = 1) WHERE line LIKE 'Creating%' OR line LIKE 'Materializing%';
--: line String
--> CreatingSets
--> Materializing
--> CreatingSet
--> CreatingScalar
-- ours: the same holds for the pipeline.
SELECT trimLeft(explain) AS line FROM (EXPLAIN PIPELINE SELECT (SELECT throwIf(max(a) > 0) FROM t), count() FROM t WHERE a IN (SELECT throwIf(a) FROM t)) WHERE line LIKE '(Creating%';
--: line String
--> (CreatingSets)
--> (CreatingSet)
--> (CreatingScalar)
