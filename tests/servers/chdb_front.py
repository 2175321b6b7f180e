"""A small HTTP interface in front of chdb, a current ClickHouse. It prints its port, and ends when its input does."""

import os
import re
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import IO
from urllib.parse import parse_qsl, urlsplit

from chdb import session

clickhouse = session.Session()
one_at_a_time = threading.Lock()


def statement_of(head: str | None, body: bytes, scratch: IO[bytes]) -> str:
    """chdb takes only text, so binary rows go by way of a file."""
    if head is None or not head.endswith(" FORMAT Native"):
        return body.decode() if head is None else f"{head}\n{body.decode()}"
    scratch.write(body)
    scratch.flush()
    return f"{head.removesuffix(' FORMAT Native')} FROM INFILE '{scratch.name}' FORMAT Native"


def execute(fields: dict[str, str], sql: str) -> bytes:
    """Fields that are not the interface's own are settings, which last for this one statement."""
    output_format = fields.pop("default_format", "TabSeparated")
    database = fields.pop("database", "default")
    params = {name.removeprefix("param_"): text for name, text in fields.items() if name.startswith("param_")}
    settings = [name for name in fields if not re.fullmatch("param_.*|query_id|wait_end_of_query", name)]
    changed: list[str] = []
    try:
        clickhouse.query(f"USE `{database}`")
        for name in settings:
            clickhouse.query(f"SET {name} = '{fields[name]}'")
            changed.append(name)
        return clickhouse.query(sql, output_format, params=params).bytes()
    finally:
        for name in changed:
            clickhouse.query(f"SET {name} = DEFAULT")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        fields = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            with one_at_a_time, tempfile.NamedTemporaryFile() as scratch:
                status, answer = 200, execute(fields, statement_of(fields.pop("query", None), body, scratch))
        except RuntimeError as error:
            status, answer = 500, f"{error}\n".encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
with one_at_a_time:
    clickhouse.close()
    os._exit(0)
