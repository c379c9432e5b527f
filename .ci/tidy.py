"""Usage: tidy.py BUILD_FOLDER SOURCE...

Runs clang-tidy over the sources. Nearly all of its time goes to the headers, so sources with the
same flags are joined into batches, which pay for those once. If a batch does not compile, the
joining may be to blame, so its sources are checked one by one.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

TIDY = [
    "clang-tidy-19",
    "--quiet",
    "--config-file=.clang-tidy",
    "--extra-arg=-Wno-deprecated-declarations",
    "--extra-arg=-Wno-unknown-warning-option",
    "--extra-arg=-fno-caret-diagnostics",
]
BATCH_SIZE = 16
COMPILER_ERROR = re.compile(r".*\[clang-diagnostic-.*")

# A macro would reach the sources that follow, and those could hide an unused using-declaration.
UNFIT_TO_JOIN = re.compile(r"^#define|^using [\w:]+;", re.MULTILINE)
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
DECLARED_NAME = re.compile(
    r"^(?!template|[A-Z_]+\()[\w\[].*?(\w+)(?:\(| =| final| : | ?\{|;)", re.MULTILINE
)


@dataclass
class Batch:
    flags: list[str]
    sources: list[Path] = field(default_factory=list)
    private_names: set[str] = field(default_factory=set)


def flags_by_source(build):
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"]).resolve()] = words[1 : words.index("-o")]
    return flags


def private_names(text):
    names = DECLARED_NAME.findall("".join(UNNAMED_NAMESPACE.findall(text)))
    return {*names, *re.findall(r"^int (main)\(", text, re.MULTILINE)}


def plan(sources, flags):
    """Returns batches in which no private name repeats, and the sources to check alone."""
    batches, alone = [], []
    for source in sources:
        text = source.read_text()
        if source not in flags or UNFIT_TO_JOIN.search(text):
            alone.append(source)
            continue
        names = private_names(text)
        for batch in batches:
            has_room = batch.flags == flags[source] and len(batch.sources) < BATCH_SIZE
            if has_room and batch.private_names.isdisjoint(names):
                break
        else:
            batch = Batch(flags[source])
            batches.append(batch)
        batch.sources.append(source)
        batch.private_names |= names
    return batches, alone


def tidy(*arguments):
    """Returns what clang-tidy has to say, which is nothing if it passes."""
    result = subprocess.run([*TIDY, *arguments], capture_output=True, text=True)
    return "" if result.returncode == 0 else result.stdout or result.stderr or "clang-tidy died\n"


def check_joined(batch):
    """Joins the sources' text rather than including them, as some checks skip included files."""
    lines, places = [], []
    for source in batch.sources:
        for number, line in enumerate(source.read_text().split("\n"), 1):
            lines.append(line)
            places.append(f"{source}:{number}")
    folders = [f"-iquote{source.parent}" for source in batch.sources]
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        print(*lines, sep="\n", file=joined, flush=True)
        # One source's names may shadow another's. The build itself has -Wshadow.
        report = tidy(joined.name, "--", *batch.flags, *folders, "-Wno-shadow")
    return re.sub(rf"{joined.name}:(\d+)", lambda match: places[int(match[1]) - 1], report)


def main():
    build, *sources = (Path(argument).resolve() for argument in sys.argv[1:])
    batches, alone = plan(sources, flags_by_source(build))
    reports = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for batch, report in zip(batches, pool.map(check_joined, batches), strict=True):
            if error := COMPILER_ERROR.search(report):
                print(f"Checking {len(batch.sources)} sources alone, after {error[0]}", flush=True)
                alone += batch.sources
            else:
                reports.append(report)
        reports += pool.map(lambda source: tidy("-p", build, source), alone)
    print(*reports, sep="", end="")
    return any(reports)


if __name__ == "__main__":
    sys.exit(main())
