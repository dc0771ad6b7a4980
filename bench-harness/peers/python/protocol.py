"""What a peer is given, and how it is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Outcome = tuple[float, Array]


@dataclass
class Request:
    settings: dict[str, Any]
    threads: int
    inputs: list[Path]

    def array(self, index: int, dtype: DTypeLike, *shape: int) -> Array:
        return np.fromfile(self.inputs[index], dtype=dtype).reshape(shape)


def median_ms(work: Callable[[], object], seconds: float = 0.4) -> float:
    """The driver's own method: warm up, then repeat at least three times."""
    work()
    began = time.perf_counter()
    while time.perf_counter() - began < seconds / 5:
        work()
    samples: list[float] = []
    while len(samples) < 3 or time.perf_counter() - began < seconds:
        start = time.perf_counter()
        work()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1e3
