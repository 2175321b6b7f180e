#!/usr/bin/env python3
"""Rewrites the expected output in SQL test files with what ClickHouse answers. See README.md beside this file."""

import argparse
import re
import sys
import uuid
from pathlib import Path

from chdb import session

EXPECTATION_MARKS: tuple[str, ...] = ("--:", "-->", "--!")


def answer(clickhouse: session.Session, sql: str) -> list[str]:
    """The expectation lines for one statement."""
    try:
        output = clickhouse.query(sql, "TSVWithNamesAndTypes").bytes().decode("utf-8", "replace")
    except RuntimeError as error:
        return ["--! " + re.findall(r"\(([A-Z_0-9]{4,})\)", str(error))[-1]]
    lines = output.split("\n")[:-1]
    if not lines:
        return []
    if re.search(r"\bFORMAT \w+;$", sql):
        return [f"--> {line}" for line in lines]
    columns = (f"{name} {type_name}" for name, type_name in zip(lines[0].split("\t"), lines[1].split("\t")))
    return ["--: " + "\t".join(columns), *(f"--> {line}" for line in lines[2:])]


def rewrite(clickhouse: session.Session, text: str) -> str:
    """A test file with fresh expectations. Statements marked `-- ours:` keep theirs."""
    database = "test_" + uuid.uuid4().hex
    clickhouse.query(f"CREATE DATABASE {database}")
    clickhouse.query(f"USE {database}")
    output: list[str] = []
    statement: list[str] = []
    next_is_ours = keep_expectations = False
    for line in text.split("\n")[:-1]:
        if line.startswith(EXPECTATION_MARKS):
            if keep_expectations:
                output.append(line)
            continue
        output.append(line)
        if line.startswith("--") or not line:
            next_is_ours |= line.startswith("-- ours:")
            continue
        statement.append(line)
        if line.endswith(";"):
            if not next_is_ours:
                output.extend(answer(clickhouse, "\n".join(statement)))
            statement, keep_expectations, next_is_ours = [], next_is_ours, False
    return "".join(line + "\n" for line in output)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--check", action="store_true", help="list the files that would change, and change none")
    arguments = parser.parse_args()
    stale = False
    for path in arguments.files:
        clickhouse = session.Session()
        clickhouse.query("SET session_timezone = 'UTC'")
        before = path.read_bytes().decode()
        after = rewrite(clickhouse, before)
        clickhouse.close()
        if after != before and arguments.check:
            print(f"{path} differs from ClickHouse")
            stale = True
        elif after != before:
            path.write_bytes(after.encode())
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
