"""The command line of bench/tables."""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from harness import table_data
from harness.arrow_call import sort_table
from harness.model import MIB
from harness.process import BenchError, execute
from harness.runner import SLOW_PEER_SECONDS

DESCRIPTION = """
Sorts JSON Lines, a Parquet file and an Arrow table, and has DuckDB check each result. The sorter
is timed as a whole process where it sorts files. Its peers run in this process, and so pay nothing
to start. Run it with a Python that has duckdb and pyarrow, such as build/pyarrow/bin/python.
"""
LINES = "read_csv('{}', columns = {{line: 'VARCHAR'}}, delim = '\x1f', quote = '', header = false)"
AS_LINES = "(FORMAT csv, HEADER false, QUOTE '', DELIMITER '\x1f')"


class Jobs:
    """Each job prints its times. The working folder is the current one."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._duckdb = duckdb.connect(config={"temp_directory": "duckdb"})
        self._duckdb.execute("SET enable_progress_bar = false")

    def jsonl(self) -> None:
        self._write_events("in.jsonl", nested=True)
        self._write_events("in.csv", nested=False)
        score = "(line ->> '$.user.score')::DOUBLE"
        self._sort("--by=user.score", "in.jsonl", "-oout/lines")
        self._check(LINES.format("in.jsonl"), LINES.format("out/lines"), score)
        objects = "(SELECT json::VARCHAR AS line FROM read_ndjson_objects('in.jsonl'))"
        peers = {
            f"DuckDB, {name}": self._copy(f"FROM {source} ORDER BY {score}", f"'out/o' {AS_LINES}")
            for name, source in (("read_csv", LINES.format("in.jsonl")), ("objects", objects))
        }
        ours = {
            "gpusort-ext": lambda: self._sort("--by=user.score", "in.jsonl", "-oout/lines"),
            "gpusort-ext, CSV": lambda: self._sort("--by=score:number", "in.csv", "-oout/rows"),
        }
        self._compare("jsonl", ours, peers)

    def parquet(self) -> None:
        rows, parts = self._options.rows, self._options.parts
        self._duckdb.execute(table_data.numbers(rows))
        self._copy(table_data.lineitem(rows), "'in.parquet'")()
        sample = self._duckdb.sql("FROM 'in.parquet' LIMIT 100000").to_arrow_table()
        cap = max(round(0.4 * sample.nbytes / len(sample) * rows / MIB), 64)
        flags = ["--by=shipdate", "in.parquet", f"-S{cap}M", "-T.", "--stats=stats"]
        flags += [f"--split-rows={-(-rows // parts)}", "-oout/{}"] if parts > 1 else ["-oout/all"]
        # A child's peak starts at its parent's, so a small program stands between.
        self._sort(*flags, under=("time", "-f%M", "-okib"))
        self._check("'in.parquet'", "read_parquet('out/*')", "shipdate")
        size = sum(path.stat().st_size for path in Path("out").iterdir())
        rss = int(Path("kib").read_text()) // 1024
        print(f"parquet: -S {cap}M, RSS {rss} MiB, output {size / MIB:.0f} MiB")
        for name, phase in json.loads(Path("stats").read_bytes())["phases"].items():
            busy = (f"{key} {stage['busy']:.2f}" for key, stage in phase["stages"].items())
            print(f"parquet: {name} {phase['seconds']:.2f} s; busy: {', '.join(busy)}")

        target = f"'out' (FORMAT parquet, FILE_SIZE_BYTES {size // parts}, OVERWRITE)"
        query = "FROM 'in.parquet' ORDER BY shipdate"
        self._duckdb.execute("DROP TABLE numbers")
        self._duckdb.execute(f"SET memory_limit = '{cap}MiB'")
        peer = self._copy(query, target if parts > 1 else "'out/all' (FORMAT parquet)")
        self._compare("parquet", {"gpusort-ext": lambda: self._sort(*flags)}, {"DuckDB": peer})
        self._duckdb.execute("RESET memory_limit")

    def arrow(self) -> None:
        self._duckdb.execute(table_data.numbers(self._options.rows))
        table = self._duckdb.sql(table_data.lineitem(self._options.rows)).to_arrow_table()
        self._duckdb.register("items", table)

        def ours() -> pa.Table:
            return sort_table(self._options.build_dir, table, "shipdate")

        self._duckdb.register("sorted", ours())
        self._check("items", "sorted", "shipdate")
        self._duckdb.unregister("sorted")
        peers = {
            "DuckDB": lambda: self._duckdb.sql("FROM items ORDER BY shipdate").to_arrow_table(),
            "pyarrow": lambda: table.sort_by("shipdate"),
        }
        self._compare("arrow", {"sort_arrow": ours}, peers)

    def _write_events(self, name: str, nested: bool) -> None:
        sample = 100_000
        write = self._copy(table_data.events(nested), f"'{name}'")
        self._duckdb.execute(table_data.numbers(sample))
        write()
        rows = round(self._options.gigabytes * 1e9 * sample / Path(name).stat().st_size)
        self._duckdb.execute(table_data.numbers(rows))
        write()

    def _copy(self, query: str, target: str) -> Callable[[], object]:
        return lambda: self._duckdb.execute(f"COPY ({query}) TO {target}")

    def _sort(self, *arguments: str, under: Sequence[str] = ()) -> None:
        execute([*under, self._options.build_dir / "gpusort-ext", *arguments])

    def _check(self, source: str, result: str, key: str) -> None:
        summary = "SELECT count(*), sum(hash(r)) FROM {} AS r".format
        # A window runs on one thread, so the keys are found before it.
        self._duckdb.execute(f"CREATE TABLE keys AS SELECT {key} AS k FROM {result}")
        disorder = "SELECT count(*) FROM (SELECT k < lag(k) OVER () AS falls FROM keys) WHERE falls"
        found = [self._duckdb.sql(one).fetchall() for one in (summary(result), disorder)]
        self._duckdb.execute("DROP TABLE keys")
        if found != [self._duckdb.sql(summary(source)).fetchall(), [(0,)]]:
            raise BenchError(f"{result} is not {source} in order")

    def _compare(
        self,
        job: str,
        ours: Mapping[str, Callable[[], object]],
        peers: Mapping[str, Callable[[], object]],
    ) -> None:
        """They take turns, so that a slow spell of the machine meets all."""
        works = {**ours, **({} if self._options.no_peers else peers)}
        times: dict[str, list[float]] = {name: [] for name in works}
        for _ in range(self._options.repeat):
            for name, work in works.items():
                if name in peers and max(times[name], default=0) > SLOW_PEER_SECONDS:
                    continue
                _empty(Path("out"))
                start = time.perf_counter()
                result = work()
                times[name].append(time.perf_counter() - start)
                del result
        first = statistics.median(next(iter(times.values())))
        for name, seconds in times.items():
            median = statistics.median(seconds)
            figures = f"{median:.2f} s, {median / first:.2f} times ours, {len(seconds)} runs"
            print(f"{job}: {name}: {figures}", flush=True)


JOBS = {"jsonl": Jobs.jsonl, "parquet": Jobs.parquet, "arrow": Jobs.arrow}


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if unknown := set(options.jobs) - JOBS.keys():
        parser.error(f"there is no job {min(unknown)!r}")
    options.build_dir, options.folder = options.build_dir.resolve(), options.folder.resolve()
    try:
        for job in options.jobs or JOBS:
            with tempfile.TemporaryDirectory(dir=options.folder) as folder:
                os.chdir(folder)
                _empty(Path("out"))
                JOBS[job](Jobs(options))
    except (BenchError, OSError, duckdb.Error) as error:
        print(f"bench/tables: {error}", file=sys.stderr)
        return 2
    return 0


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/tables", description=DESCRIPTION)
    add = parser.add_argument
    build = Path(__file__).parents[2] / "build"
    add("jobs", nargs="*", metavar="JOB", help=f"some of {', '.join(JOBS)} (all)")
    add("--build-dir", type=Path, default=build, metavar="DIR", help="where the programs are")
    add("--folder", type=Path, default=Path("/dev/shm"), metavar="DIR", help="for its files")
    add("--gigabytes", type=float, default=1, metavar="N", help="of JSON Lines, and of CSV (1)")
    add("--rows", type=int, default=6_000_000, metavar="N", help="of the table (6 million)")
    add("--parts", type=int, default=1, metavar="N", help="files of the Parquet output (1)")
    add("--repeat", type=int, default=3, metavar="N", help="take the median of N runs (3)")
    add("--no-peers", action="store_true", help="time only the sorter")
    return parser
