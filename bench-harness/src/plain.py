"""Plain Python for four jobs of the harness, on random inputs of the same kind and size."""

from __future__ import annotations

import json
import math
import statistics
import sys
import time
from random import randrange, uniform
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

    Job = Callable[[], object]


def physics() -> Job:
    """A step of semi-implicit Euler for 10,000 bodies, which then clears their forces."""
    bodies = [[uniform(0, 400), uniform(0, 400), 0.0, 0.0, 0.0, 0.0, 1.0] for _ in range(10_000)]

    def step() -> None:
        for body in bodies:
            x, y, vx, vy, fx, fy, mass = body
            vx, vy = vx + fx / mass / 60, vy + fy / mass / 60
            body[:6] = x + vx / 60, y + vy / 60, vx, vy, 0.0, 0.0

    return step


def collision() -> Job:
    """All pairs among 1,000 boxes, by a sort and a sweep."""
    boxes = []
    for index in range(1000):
        x, y, w, h = uniform(0, 44.7), uniform(0, 44.7), uniform(0.25, 0.75), uniform(0.25, 0.75)
        boxes.append((x - w, y - h, x + w, y + h, index))

    def pairs() -> list[tuple[int, int]]:
        found, ordered = [], sorted(boxes)
        for place, (_, bottom, right, top, index) in enumerate(ordered):
            for later in range(place + 1, len(ordered)):
                other = ordered[later]
                if other[0] >= right:
                    break
                if other[1] < top and bottom < other[3]:
                    found.append((index, other[4]))
        return found

    return pairs


def images() -> Job:
    """A box blur of width 3 on 64x64 RGBA, down and then across."""
    rows = [[randrange(256) for _ in range(256)] for _ in range(64)]

    def blur() -> list[list[int]]:
        blurred = []
        for y in range(64):
            near = rows[max(y - 1, 0) : y + 2]
            sums = [0] * 4 + [sum(column) for column in zip(*near)] + [0] * 4  # noqa: B905
            counts = [2 * len(near)] * 4 + [3 * len(near)] * 248 + [2 * len(near)] * 4
            blurred.append(
                [(sums[x] + sums[x + 4] + sums[x + 8] + n // 2) // n for x, n in enumerate(counts)]
            )
        return blurred

    return blur


def vertices() -> Job:
    """Skinning of 1,000 positions and normals, with four weights."""
    palette = [[uniform(-1, 1) for _ in range(12)] for _ in range(64)]
    mesh = [
        ([uniform(-1, 1) for _ in range(6)], [(randrange(64), 0.25) for _ in range(4)])
        for _ in range(1000)
    ]

    def skin() -> list[list[float]]:
        posed = []
        for (x, y, z, u, v, w), influences in mesh:
            (a, wa), (b, wb), (c, wc), (d, wd) = ((palette[j], share) for j, share in influences)
            m = [a[i] * wa + b[i] * wb + c[i] * wc + d[i] * wd for i in range(12)]
            point = [m[i] * x + m[i + 3] * y + m[i + 6] * z + m[i + 9] for i in range(3)]
            normal = [m[i] * u + m[i + 3] * v + m[i + 6] * w for i in range(3)]
            length = math.hypot(*normal)
            posed.append(point + [part / length for part in normal])
        return posed

    return skin


def median_ms(job: Job, seconds: float) -> float:
    """Repeats a job for some seconds, at least three times."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1e3


if __name__ == "__main__":
    areas = {area.__name__: area for area in (physics, collision, images, vertices)}
    print(json.dumps({name: median_ms(areas[name](), float(sys.argv[1])) for name in sys.argv[2:]}))
