-- Q1 Points in ranges
SELECT count(*), sum(r.id) FROM points p JOIN ranges r ON p.t BETWEEN r.low AND r.high;

-- Q2 Points in no range
SELECT count(*) FROM points p LEFT JOIN ranges r ON p.t >= r.low AND p.t < r.high WHERE r.id IS NULL;

-- Q3 Ranges that overlap
SELECT count(*) FROM ranges a JOIN ranges b ON a.low <= b.high AND b.low <= a.high;

-- Q4 Either of two keys
SELECT count(*) FROM points p JOIN ranges r ON p.t = r.low OR p.id = r.high WHERE p.id < 5000;
