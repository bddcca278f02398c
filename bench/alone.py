"""What the benchmarks of Superstep alone share: an installation on either database, and timing."""

import argparse
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent / "conformance"), str(HERE.parent / "tests")]
import postgres  # noqa: E402
from harness import Superstep  # noqa: E402


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    return parser


@contextmanager
def installation(on_postgres: bool, **env: str) -> Iterator[Superstep]:
    """A running server with the workflows of workflows/ and wide/."""
    with ExitStack() as stack:
        url = stack.enter_context(postgres.cluster()).url() if on_postgres else None
        server = Superstep(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")), url)
        stack.callback(server.stop, signal.SIGKILL)
        del server.env["STUDIO_LEASE_SECONDS"]
        server.env |= env
        server.cli("import", *HERE.glob("workflows/*.yaml"), *HERE.glob("wide/*.yaml"))
        assert server.admin_key
        yield server.start()


def timed_ms(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def median_ms(times: int, work: Callable[[], object]) -> float:
    return statistics.median(timed_ms(work) for _ in range(times))


def memory_mb(server: Superstep) -> float:
    return psutil.Process(server.process.pid).memory_full_info().pss / 1e6


def report(what: str, figure: float, unit: str = "ms") -> None:
    print(f"| {what} | {f'{figure:,.0f}' if figure >= 100 else f'{figure:#.3g}'} {unit} |", flush=True)
