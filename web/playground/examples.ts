// The queries that the playground offers. The first runs when the page opens.

export const examples: Record<string, string> = {
  'Delays by airport': `SELECT
    origin,
    count() AS flights,
    round(avg(delay), 1) AS mean_delay,
    max(delay) AS worst_delay,
    uniqExact(destination) AS destinations
FROM flights
GROUP BY origin
ORDER BY flights DESC
LIMIT 12`,
  'Delays by hour of the day': `SELECT
    toHour(date) AS hour,
    count() AS flights,
    round(100 * countIf(delay > 15) / count(), 1) AS percent_late
FROM flights
GROUP BY hour
ORDER BY hour`,
  'Airports by state': `SELECT state, count() AS airports, round(max(latitude), 2) AS northernmost
FROM airports
GROUP BY state
ORDER BY airports DESC
LIMIT 10`,
  'A billion rows': `SELECT count(), sum(number)
FROM numbers_mt(1000000000)`,
  'An endless query to cancel': `SELECT max(number)
FROM system.numbers`,
  "A query's pipeline": `EXPLAIN PIPELINE
SELECT origin, count() AS flights
FROM flights
WHERE delay > 0
GROUP BY origin
ORDER BY flights DESC
LIMIT 5`,
};
