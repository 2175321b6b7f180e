"""DuckDB behind a pipe: a JSON string of SQL on each line in, and a JSON answer on each line out."""

import json
import sys

import duckdb

connection = duckdb.connect(config={"memory_limit": "1GB", "threads": 1})
for line in sys.stdin:
    answer: dict[str, object]
    try:
        result = connection.sql(json.loads(line))
        answer = {"rows": [] if result is None else result.project("columns(*)::VARCHAR").fetchall()}
    except duckdb.Error as error:
        answer = {"error": str(error).split("\n")[0]}
        if isinstance(error, duckdb.FatalException):
            sys.exit(answer["error"])
    print(json.dumps(answer), flush=True)
