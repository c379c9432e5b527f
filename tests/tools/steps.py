"""Running the steps of a cluster from a test."""

import json
from concurrent.futures import ThreadPoolExecutor


def step(name, part=None, of=None):
    return ("--work=work", f"--step={name}", *(() if part is None else (f"--part={part}/{of}",)))


def run_step(test, name, count, *arguments, at_once=4):
    """Runs all its parts, side by side."""
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(lambda i: test.sort(*arguments, *step(name, i, count)), range(count)))


def run_all(test, parts, slices, *arguments):
    run_step(test, "runs", parts, *arguments)
    run_step(test, "merge", slices, *arguments)
    test.sort(*arguments, *step("finish"))


def status(test, *arguments):
    return json.loads(test.sort(*arguments, *step("status")))
