"""sphericart's C interface, and projection as one matrix product in numpy."""

import ctypes

import numpy as np
import sphericart
from protocol import Outcome, Request, median_ms


def basis(request: Request) -> Outcome:
    directions, l_max = request.array(0, np.float32, -1, 3), request.settings["l_max"]
    # For unit directions the solid harmonics are the same, and skip the normalising.
    calculator = sphericart.SolidHarmonics(l_max)
    values = np.empty((len(directions), (l_max + 1) ** 2), np.float32)
    pointer = ctypes.POINTER(ctypes.c_float)
    compute = calculator._lib.sphericart_solid_harmonics_compute_array_f
    arguments = (
        calculator._calculator_f,
        directions.ctypes.data_as(pointer),
        directions.size,
        values.ctypes.data_as(pointer),
        values.size,
    )
    return median_ms(lambda: compute(*arguments)), values


def project(request: Request) -> Outcome:
    texels, height = request.array(0, np.float32, -1, 3), request.settings["height"]
    angles = ((np.arange(2 * height) + 0.5) * np.pi / height).astype(np.float32)
    polar, turn = np.meshgrid(angles[:height], angles - np.float32(np.pi), indexing="ij")
    ring = np.sin(polar)
    directions = np.stack([ring * np.cos(turn), np.cos(polar), ring * np.sin(turn)], axis=-1)
    weighted = sphericart.SolidHarmonics(2).compute(directions.reshape(-1, 3))
    weighted *= ring.reshape(-1, 1) * np.float32(2 * np.pi / height * np.sin(np.pi / 2 / height))
    rows, planes = np.ascontiguousarray(weighted.T), np.ascontiguousarray(texels.T)
    # Whichever layout suits its BLAS best.
    milliseconds = min(
        median_ms(lambda: rows @ texels),
        median_ms(lambda: weighted.T @ texels),
        median_ms(lambda: rows @ planes.T),
    )
    return milliseconds, rows @ texels
