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
    started = printed = time.monotonic()

    def update(done: float) -> None:
        nonlocal printed
        now = time.monotonic()
        if 0 < done < total and now - printed >= _SECONDS_BETWEEN_LINES:
            left = timedelta(seconds=round((now - started) * (total - done) / done))
            note(f"{title}: {done / total:.0%}, about {left} left")
            printed = now

    return update
