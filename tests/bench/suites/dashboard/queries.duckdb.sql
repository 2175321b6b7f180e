-- The queries that differ from those of queries.sql.

-- Q1
SELECT count(*) AS flights, avg(delay) AS mean_delay, count(*) FILTER (delay > 15) AS late, sum(distance) AS miles
FROM flights;

-- Q2
SELECT CAST(date AS DATE) AS day, count(*) AS flights, avg(delay) AS mean_delay
FROM flights GROUP BY day ORDER BY day;

-- Q3
SELECT time_bucket(INTERVAL 15 MINUTE, date) AS bucket, count(*) AS flights, max(delay) AS worst
FROM flights WHERE date >= '2001-03-05 00:00:00' AND date < '2001-03-12 00:00:00'
GROUP BY bucket ORDER BY bucket;

-- Q4
SELECT isodow(date) AS weekday, hour(date) AS hour, avg(delay) AS mean_delay
FROM flights GROUP BY weekday, hour ORDER BY weekday, hour;

-- Q7
SELECT origin, median(delay) AS median_delay, count(*) AS flights
FROM flights GROUP BY origin ORDER BY origin;

-- Q8
SELECT week, spread[1] AS p50, spread[2] AS p90, spread[3] AS p99
FROM (
  SELECT date_trunc('week', date) AS week, quantile_cont(delay, [0.5, 0.9, 0.99]) AS spread FROM flights GROUP BY week)
ORDER BY week;

-- Q9
SELECT origin, destination, median(delay) AS median_delay, stddev_samp(delay) AS deviation
FROM flights GROUP BY origin, destination HAVING count(*) >= 500
ORDER BY median_delay DESC, origin, destination LIMIT 50;

-- Q12
SELECT origin, destination, count(*) AS flights
FROM flights GROUP BY origin, destination
QUALIFY row_number() OVER (PARTITION BY origin ORDER BY count(*) DESC, destination) <= 3
ORDER BY origin, flights DESC, destination;

-- Q16
SELECT origin, destination, month(date) AS month, isodow(date) AS weekday, hour(date) AS hour,
  count(*) AS flights, sum(delay) AS total_delay
FROM flights GROUP BY origin, destination, month, weekday, hour
ORDER BY total_delay DESC, origin, destination, month, weekday, hour LIMIT 20;
