"""The program gpusort-ray."""

import signal
import sys
from collections.abc import Sequence

from gpusort_ray.arguments import HELP, parse
from gpusort_ray.driver import Driver
from gpusort_ray.errors import SortError
from gpusort_ray.program import KilledError
from gpusort_ray.progress import Reporter

FAILURE = 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Takes a command line without the program's name, and returns the exit status."""
    reporter = Reporter()
    try:
        request = parse(sys.argv[1:] if arguments is None else arguments)
        reporter = Reporter(request.choice("progress", ("auto", "always", "never")))
        driver = Driver(request, reporter)
        if "help" in request.values:
            print(HELP, end="")
        elif "version" in request.values:
            print(driver.version(), end="")
        elif "work" not in request.values:
            raise SortError("give --work, a folder that all machines share; see --help")
        elif "dry-run" in request.values:
            print(driver.forecast(), end="")
        else:
            driver.sort()
    except (SortError, KilledError) as failure:
        reporter.tell(str(failure))
        return FAILURE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        reporter.clear()
    return 0
