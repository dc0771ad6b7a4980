"""Mitsuba 3 on OptiX. Only its kernel's time counts, not Python's or the tracing compiler's."""

import statistics
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np
from protocol import Array, Outcome, Request

mi.set_variant("cuda_ad_rgb")


def load_scene(request: Request, spheres: Array) -> Any:
    if len(spheres):
        shape = {
            "type": "ellipsoids",
            "centers": mi.TensorXf(spheres[:, :3].copy()),
            "scales": mi.TensorXf(np.repeat(spheres[:, 3:], 3, axis=1)),
            "quaternions": mi.TensorXf(np.tile(np.eye(4, dtype=np.float32)[3], (len(spheres), 1))),
            "extent": 1.0,
        }
        return mi.load_dict({"type": "scene", "shape": shape})
    positions, triangles = request.array(1, np.float32, -1), request.array(2, np.uint32, -1)
    mesh = mi.Mesh("mesh", len(positions) // 3, len(triangles) // 3)
    parameters = mi.traverse(mesh)
    parameters["vertex_positions"], parameters["faces"] = mi.Float(positions), mi.UInt32(triangles)
    parameters.update()
    return mi.load_dict({"type": "scene", "shape": mesh})


def trace(request: Request) -> Outcome:
    spheres = request.array(0, np.float32, -1, 4)
    given = request.array(3, np.float32, -1, 8).copy()
    unit = np.ones(len(given), np.float32)
    if len(spheres):
        # Its ellipsoids lose precision unless a radius is about as long as a ray's direction.
        radius, length = spheres[:, 3].mean(), np.linalg.norm(given[:, 4:7], axis=1)
        spheres, unit = spheres / radius, radius / length
        given[:, :3] /= radius
        given[:, 4:7] /= length[:, None]
        given[:, 7] /= unit
    scene = load_scene(request, spheres)
    columns = [mi.Float(column.copy()) for column in given.T]
    rays = mi.Ray3f(mi.Point3f(*columns[:3]), mi.Vector3f(*columns[4:7]))
    rays.maxt = dr.minimum(columns[7], 1e30)
    dr.eval(rays)
    samples = []
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory, True):
        for _ in range(12):
            if request.settings["any_hit"]:
                distance = dr.select(scene.ray_test(rays), 0.0, dr.inf)
            else:
                distance = scene.ray_intersect_preliminary(rays).t
            dr.eval(distance)
            dr.sync_thread()
            samples.append(sum(kernel["execution_time"] for kernel in dr.kernel_history()))
    return statistics.median(samples[2:]), np.array(distance, dtype=np.float32) * unit
