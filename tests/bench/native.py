"""Native DuckDB's side of the benchmark. Each line of stdin is SQL as JSON, answered by its time or its error."""

import json
import sys
import time

import duckdb


def main() -> None:
    db = duckdb.connect()
    for line in sys.stdin:
        sql = json.loads(line)
        try:
            started_at = time.perf_counter()
            db.execute(sql).fetchall()
            answer = {"ms": 1000 * (time.perf_counter() - started_at)}
        except duckdb.Error as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
