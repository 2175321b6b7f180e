CREATE TABLE flights (
  date DateTime('UTC'),
  delay Int32,
  distance Int32,
  origin String,
  destination String
) ENGINE = MergeTree ORDER BY date;

CREATE TABLE airports (
  iata String,
  name String,
  city String,
  state String,
  country String,
  latitude Float64,
  longitude Float64
) ENGINE = MergeTree ORDER BY iata;
