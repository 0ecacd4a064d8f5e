"""Notes and progress on stderr: bars on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

_SECONDS_BETWEEN_LINES = 15


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the amount of work done so far."""
    if not sys.stderr.isatty():
        yield _log_lines(title, total)
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, speed_estimate_period=300) as bar:
        task = bar.add_task(title, total=total)
        yield lambda done: bar.update(task, completed=done)


def _log_lines(title: str, total: float) -> Callable[[float], None]:
    # The pace is taken from the first result on, since starting workers and compiling come before it.
    printed = since = time.monotonic()
    first = 0.0

    def update(done: float) -> None:
        nonlocal printed, since, first
        now = time.monotonic()
        if not first:
            printed, since, first = now, now, done
        elif first < done < total and now - printed >= _SECONDS_BETWEEN_LINES:
            left = timedelta(seconds=round((now - since) * (total - done) / (done - first)))
            note(f"{title}: {done / total:.0%}, about {left} left")
            printed = now

    return update
