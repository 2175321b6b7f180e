-- What a dashboard of flight delays asks. Quantiles and distinct counts are exact, so that answers can be compared.

-- Q1 Headline figures
SELECT count(*) AS flights, avg(delay) AS mean_delay, countIf(delay > 15) AS late, sum(distance) AS miles
FROM flights;

-- Q2 Flights by day
SELECT toDate(date) AS day, count(*) AS flights, avg(delay) AS mean_delay
FROM flights GROUP BY day ORDER BY day;

-- Q3 One week in 15-minute buckets
SELECT toStartOfInterval(date, INTERVAL 15 MINUTE) AS bucket, count(*) AS flights, max(delay) AS worst
FROM flights WHERE date >= '2001-03-05 00:00:00' AND date < '2001-03-12 00:00:00'
GROUP BY bucket ORDER BY bucket;

-- Q4 Heat map of weekday and hour
SELECT toDayOfWeek(date) AS weekday, toHour(date) AS hour, avg(delay) AS mean_delay
FROM flights GROUP BY weekday, hour ORDER BY weekday, hour;

-- Q5 Histogram of delays
SELECT floor(delay / 10) * 10 AS bin, count(*) AS flights
FROM flights WHERE delay BETWEEN -60 AND 180 GROUP BY bin ORDER BY bin;

-- Q6 Histogram under three filters
SELECT floor(distance / 100) * 100 AS bin, count(*) AS flights
FROM flights WHERE origin IN ('ORD', 'ATL', 'DFW', 'LAX') AND delay > 30 AND hour(date) BETWEEN 16 AND 20
GROUP BY bin ORDER BY bin;

-- Q7 Median delay by airport
SELECT origin, quantileExactInclusive(0.5)(delay) AS median_delay, count(*) AS flights
FROM flights GROUP BY origin ORDER BY origin;

-- Q8 Percentiles by week
SELECT week, spread[1] AS p50, spread[2] AS p90, spread[3] AS p99
FROM (
  SELECT toMonday(date) AS week, quantilesExactInclusive(0.5, 0.9, 0.99)(delay) AS spread FROM flights GROUP BY week)
ORDER BY week;

-- Q9 Median and deviation by route
SELECT origin, destination, quantileExactInclusive(0.5)(delay) AS median_delay, stddevSamp(delay) AS deviation
FROM flights GROUP BY origin, destination HAVING count(*) >= 500
ORDER BY median_delay DESC, origin, destination LIMIT 50;

-- Q10 Busiest routes
SELECT origin || '-' || destination AS route, count(*) AS flights, avg(delay) AS mean_delay
FROM flights GROUP BY route ORDER BY flights DESC, route LIMIT 20;

-- Q11 Distinct destinations and days by airport
SELECT origin, count(DISTINCT destination) AS destinations, count(DISTINCT CAST(date AS DATE)) AS days
FROM flights GROUP BY origin ORDER BY destinations DESC, origin LIMIT 25;

-- Q12 Top 3 destinations of each airport
SELECT origin, destination, count(*) AS flights
FROM flights GROUP BY origin, destination ORDER BY origin, flights DESC, destination LIMIT 3 BY origin;

-- Q13 Two worst delays of each airport
SELECT origin, place, delay
FROM (SELECT origin, delay, row_number() OVER (PARTITION BY origin ORDER BY delay DESC) AS place FROM flights)
WHERE place <= 2 ORDER BY origin, place;

-- Q14 Seven-day moving average by airport
SELECT origin, day, avg(late) OVER (PARTITION BY origin ORDER BY day ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS trend
FROM (
  SELECT origin, CAST(date AS DATE) AS day, count(*) AS late FROM flights WHERE delay > 15 GROUP BY origin, day)
ORDER BY trend DESC, origin, day LIMIT 100;

-- Q15 Longest gaps between departures
SELECT origin, max(gap) AS longest_gap
FROM (
  SELECT origin, date_diff('minute', lag(date, 1, date) OVER (PARTITION BY origin ORDER BY date), date) AS gap
  FROM flights WHERE date >= '2001-06-01 00:00:00')
GROUP BY origin ORDER BY longest_gap DESC, origin LIMIT 20;

-- Q16 Five grouping keys
SELECT origin, destination, toMonth(date) AS month, toDayOfWeek(date) AS weekday, toHour(date) AS hour,
  count(*) AS flights, sum(delay) AS total_delay
FROM flights GROUP BY origin, destination, month, weekday, hour
ORDER BY total_delay DESC, origin, destination, month, weekday, hour LIMIT 20;

-- Q17 Busiest minutes of any airport
SELECT origin, date, count(*) AS departures
FROM flights GROUP BY origin, date ORDER BY departures DESC, origin, date LIMIT 20;

-- Q18 Delays by state
SELECT state, count(*) AS flights, avg(delay) AS mean_delay
FROM flights JOIN airports ON origin = iata GROUP BY state ORDER BY state;

-- Q19 Traffic between states
SELECT a.state AS from_state, b.state AS to_state, count(*) AS flights, sum(distance) AS miles
FROM flights JOIN airports AS a ON origin = a.iata JOIN airports AS b ON destination = b.iata
WHERE a.state <> b.state
GROUP BY from_state, to_state ORDER BY miles DESC, from_state, to_state LIMIT 30;

-- Q20 Search by airport name
SELECT name, month(date) AS month, count(*) AS arrivals
FROM flights JOIN airports ON destination = iata WHERE name ILIKE '%regional%'
GROUP BY name, month ORDER BY name, month;

-- Q21 A page of the detail table
SELECT date, origin, destination, delay, distance
FROM flights WHERE distance > 1000 ORDER BY delay DESC, date, origin, destination LIMIT 50 OFFSET 100;

-- Q22 Points of a scatter plot
SELECT date, delay, distance, destination
FROM flights WHERE origin = 'SFO' AND date >= '2001-05-01 00:00:00' AND date < '2001-06-01 00:00:00'
ORDER BY date, destination, delay, distance;
