"""ClickHouse behind a pipe: a JSON string of SQL on each line in, and a JSON answer on each line out."""

import json
import re
import sys

from chdb import session

clickhouse = session.Session()
for line in sys.stdin:
    try:
        result = clickhouse.query(json.loads(line), "TSVWithNamesAndTypes")
        answer: dict[str, str] = {"text": result.bytes().decode("utf-8", "replace")}
    except RuntimeError as error:
        names = re.findall(r"\(([A-Z_0-9]{4,})\)", str(error))
        answer = {"error": names[-1] if names else "UNKNOWN", "message": str(error)[:300]}
    print(json.dumps(answer), flush=True)
