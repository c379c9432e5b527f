"""Takes our own flags off a command line. The rest is for gpusort-ext, which alone judges it."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gpusort_ray.errors import SortError, printable

HELP = """\
Usage: gpusort-ray [OPTION]... FILE... -o OUTPUT --work DIR
Sorts as gpusort-ext does, on all machines of a Ray cluster. They must all reach the files, the
output and DIR by the same paths. After a failure, the same command does only what is left.

  --work DIR         Keep runs and slices here.
  -o FILE, -o DIR/   Write one file, or part-00000 and so on, which saves a copy.
  --address ADDRESS  The cluster's, such as auto or HOST:6379. Default: start a local Ray.
  --parts N          Tasks that sort the input into runs. Default: by its size and the cluster's.
  --slices M         Tasks that merge. Default: as many.
  --retries N        How often a task that is lost or killed is tried again. Default: 5.
  --program PATH     gpusort-ext on the machines. Default: GPUSORT_EXT, or else that on the PATH.
  --progress[=auto|always|never]
                     Show the tasks that are done, and the time left. Default: on a terminal.
  --stats FILE       Write the counts of all tasks together, as JSON.

For all other options, see gpusort-ext --help. -S, --parallel and --devices hold for each task.
"""

OWN = ("address", "parts", "slices", "retries", "program")
# Those of gpusort-ext that matter here too, each with its shortest abbreviation.
SHARED = {
    "backend": "bac",
    "buffer-size": "bu",
    "devices": "dev",
    "dry-run": "dr",
    "help": "he",
    "part": "part",
    "progress": "pr",
    "stats": "stat",
    "step": "ste",
    "version": "version",
    "work": "w",
}
WITHOUT_VALUE = ("dry-run", "help", "progress", "version")
SHORT_FLAG_AWAITS_VALUE = re.compile(r"-[^-kotST]*[kotST]")
SHORT_MEMORY_FLAG = re.compile(r"(-[^-kotSTy]*)S(.*)", re.DOTALL)


@dataclass
class Request:
    """What a command line asks for."""

    sort_arguments: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)

    def count(self, name: str, least: int = 1) -> int | None:
        text = self.values.get(name)
        if text is None:
            return None
        if not (text.isascii() and text.isdigit() and int(text) >= least):
            raise SortError(f"--{name}: '{printable(text)}' is not a whole number from {least} up")
        return int(text)

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """The first choice is the default. Any may be abbreviated."""
        text = self.values.get(name, choices[0])
        fitting = [choice for choice in choices if choice.startswith(text)]
        if len(fitting) != 1:
            raise SortError(f"--{name}: '{printable(text)}' is not one of {', '.join(choices)}")
        return fitting[0]


def _flag_named(text: str) -> str | None:
    if text in OWN:
        return text
    fitting = (name for name, least in SHARED.items() if text.startswith(least))
    return next((name for name in fitting if name.startswith(text)), None)


def _take_flag(request: Request, name: str, value: str | None, rest: Iterator[str]) -> None:
    if name in ("step", "part"):
        raise SortError(f"--{name} is for gpusort-ext; this program runs all steps and parts")
    if value is None and name not in WITHOUT_VALUE:
        value = next(rest, None)
        if value is None:
            raise SortError(f"option '--{name}' needs a value; see --help")
    request.values[name] = value or ("always" if name == "progress" else "")
    if name in ("backend", "devices", "work"):
        request.sort_arguments.append(f"--{name}={value}")


def parse(arguments: Sequence[str]) -> Request:
    request = Request()
    rest = iter(arguments)
    for argument in rest:
        text, equals, value = argument.removeprefix("--").partition("=")
        name = _flag_named(text) if argument.startswith("--") else None
        if name is not None:
            _take_flag(request, name, value if equals else None, rest)
            continue
        if bundle := SHORT_MEMORY_FLAG.fullmatch(argument):
            if bundle[1] != "-":
                request.sort_arguments.append(bundle[1])
            _take_flag(request, "buffer-size", bundle[2] or None, rest)
            continue
        request.sort_arguments.append(argument)
        if argument == "--":
            request.sort_arguments.extend(rest)
        elif SHORT_FLAG_AWAITS_VALUE.fullmatch(argument):
            request.sort_arguments.extend(itertools.islice(rest, 1))
    return request
