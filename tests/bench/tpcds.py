"""Writes TPC-DS as a suite, into the folder that is named: its schema, its 99 queries, and each table as CSV."""

import sys
from pathlib import Path

import duckdb
from duckdb_extensions import import_extension


def main(folder: Path, scale: float) -> None:
    import_extension("tpcds")
    db = duckdb.connect()
    db.execute(f"LOAD tpcds; CALL dsdgen(sf = {scale})")
    schema = ""
    for (table,) in db.sql("SHOW TABLES").fetchall():
        db.table(table).write_csv(str(folder / f"{table}.csv"), header=True)
        columns = ", ".join(f"{name} {type_name}" for name, type_name, *_ in db.sql(f"DESCRIBE {table}").fetchall())
        schema += f"CREATE TABLE {table} ({columns});\n"
    queries = db.sql("SELECT query_nr, query FROM tpcds_queries() ORDER BY query_nr").fetchall()
    (folder / "queries.sql").write_text("".join(f"-- Q{number}\n{text}\n" for number, text in queries))
    (folder / "queries.duckdb.sql").write_text("")
    for name in ("schema.sql", "schema.duckdb.sql"):
        (folder / name).write_text(schema)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
