#!/usr/bin/env python3
"""Times the workbench in a pseudo-terminal: the first frame, keys, and the results of a toggle.

keyboard.py [TABLE...]
"""

import os
import re
import select
import statistics
import sys
import tempfile
import time
from collections.abc import Callable

import pexpect
import pyte
from timing import BINARY, table_path

SIZE = (140, 40)
# Name, rows, features, classes and style, as in race.py.
TABLES = [
    ("tall.csv", 1_000_000, 50, 2, "plain"),
    ("business.csv", 1_000_000, 20, 2, "business"),
    ("wide.csv", 200, 20_000, 2, "plain"),
    ("broad.parquet", 10_000, 3_000, 2, "plain"),
    ("vectors.parquet", 100_000, 768, 20, "vectors"),
]
# Every screen and its views, the column list, its filter and two menus. It ends on the shares, in the list.
TOUR = "2jjslhvjvjvjvv3llvvlv4vvj5jlvj6jvv7j8jjGv9jlG1vvvvcjG/12\x1b\x1bL\x1b?j\x1b2c"
TOGGLES = 7
PATIENCE = 300
BUSY = re.compile("(ing|classes|segments|rows|remedies|provisional)…")


class Workbench:
    def __init__(self, path: str, home: str) -> None:
        self.screen = pyte.Screen(*SIZE)
        self.stream = pyte.ByteStream(self.screen)
        env = {"HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.start = time.perf_counter()
        self.child = pexpect.spawn(os.path.abspath(BINARY), [path], env=env, dimensions=SIZE[::-1])
        self.child.delaybeforesend = None

    def read(self, seconds: float) -> float | None:
        """Takes in a burst of output, and returns when it arrived."""
        if not select.select([self.child.child_fd], [], [], seconds)[0]:
            return None
        arrived = time.perf_counter()
        self.stream.feed(os.read(self.child.child_fd, 1 << 16))
        return arrived

    def top(self) -> str:
        """The header, and the first lines of the view."""
        return "".join(self.screen.buffer[y][x].data for y in range(5) for x in range(SIZE[0]))

    def until(self, done: Callable[[str], bool]) -> float:
        """Milliseconds from the last key to the output after which the top of the screen is `done`."""
        while arrived := self.read(PATIENCE):
            if done(self.top()):
                return 1000 * (arrived - self.start)
        raise TimeoutError(self.top())

    def rest(self) -> None:
        """Waits until all work has ended."""
        while self.read(0.1) or BUSY.search(self.top()):
            pass

    def press(self, key: str) -> None:
        self.start = time.perf_counter()
        self.child.send(key)


def measure(path: str, home: str) -> dict[str, float]:
    bench = Workbench(path, home)
    times = {"first frame": bench.until(lambda top: "sepscope" in top)}
    times["first answer"] = bench.until(lambda top: "AUC" in top)
    keys, provisional, exact = [], [], []
    for key in TOUR:
        bench.rest()
        bench.press(key)
        if arrived := bench.read(1):
            keys.append(1000 * (arrived - bench.start))
    # A table's only column cannot be switched off, so there λ changes instead.
    toggle = "]" if "Columns 1/1" in bench.top() else " "
    for _ in range(TOGGLES):
        bench.rest()
        bench.press(toggle)
        keys.append(bench.until(lambda top: "updating" in top))
        provisional.append(bench.until(lambda top: "Provisional" in top or "updating" not in top))
        exact.append(
            bench.until(lambda top: "updating" not in top) if "updating" in bench.top() else provisional[-1]
        )
    bench.child.close(force=True)
    return times | {
        "key, median": statistics.median(keys),
        "key, worst": max(keys),
        "toggle to weights": statistics.median(provisional),
        "toggle to figures": statistics.median(exact),
    }


def main() -> None:
    for name, rows, features, classes, style in TABLES:
        if len(sys.argv) > 1 and name not in sys.argv[1:]:
            continue
        with tempfile.TemporaryDirectory() as home:
            times = measure(table_path(name, rows, features, classes, style=style), home)
        print(f"{name}, {rows:,} x {features:,}")
        for what, milliseconds in times.items():
            print(f"  {what:18} {milliseconds:7.1f} ms")


if __name__ == "__main__":
    main()
