"""What the benchmarks share: the binary, generated tables, and the measurement of one process."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BINARY = os.environ.get("SEPSCOPE", "target/release/sepscope")
TABLES = Path(tempfile.gettempdir()) / "sepscope-tables"


@dataclass(frozen=True)
class Run:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: bytes


def measure(command: list[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        output = child.stdout.read() if child.stdout else b""
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def table_path(name: str, rows: int, features: int, classes: int, seed: int = 0, style: str = "plain") -> str:
    """Generated once, in a process of its own: a child's peak memory starts from its parent's."""
    path = TABLES / f"{rows}-{features}-{classes}-{seed}-{style}-{name}"
    if not path.exists():
        TABLES.mkdir(exist_ok=True)
        draft = TABLES / f"draft-{name}"
        options = dict(rows=rows, features=features, classes=classes, seed=seed, style=style)
        script = Path(__file__).with_name("tables.py")
        subprocess.run(
            [sys.executable, script, draft, *(f"--{key}={value}" for key, value in options.items())],
            check=True,
        )
        draft.rename(path)
    return str(path)
