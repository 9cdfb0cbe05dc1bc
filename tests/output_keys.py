"""The names that a script can rely on in a view's output: keys of JSON, and columns of tables."""

import csv
import json
import sqlite3
import tempfile
from contextlib import closing
from itertools import islice
from pathlib import Path

from support import run

LINES_READ = 1000


def of_json(value, path=""):
    """The path of each key, such as `.findings.location.file`."""
    if isinstance(value, list):
        return {each for item in value for each in of_json(item, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(of_json(item, f"{path}.{key}") for key, item in items))


def _of_lines(file):
    with file.open() as lines:
        return of_json([json.loads(line) for line in islice(lines, LINES_READ)])


def _of_csv(file):
    """Each column with its place, and the kinds of rows."""
    header, *rows = csv.reader(file.read_text().splitlines())
    return {f"{place}: {name}" for place, name in enumerate(header)} | {row[0] for row in rows}


def _of_database(file):
    query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
    with closing(sqlite3.connect(file)) as database:
        return {f"{table}.{column}" for table, column in database.execute(query)}


def of_view(xputrace, arguments, folder):
    """`arguments` is a command with its options, and `folder` has a `recording`."""
    words = arguments.split()
    readers = {
        "--format=jsonl": _of_lines,
        "--format=csv": _of_csv,
        "--format=sqlite": _of_database,
    }
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "output")
        run(xputrace, words[0], "-o", file, *words[1:], "recording", cwd=folder, status=None)
        if words[1] in readers:
            return readers[words[1]](file)
        return of_json(json.loads(file.read_text()))
