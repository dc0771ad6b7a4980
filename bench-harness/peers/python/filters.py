"""Image filters in OpenCV, CuPy, libvips and Pillow. Each is imported only where it is used."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from protocol import Array, Outcome, Request, median_ms

JPEG_QUALITY = 92


def source_of(request: Request) -> Array:
    dtype = np.float32 if request.settings["floats"] else np.uint8
    return request.array(0, dtype, *request.settings["shape"]).squeeze()


def opencv_call(request: Request, source: Any, target: Any) -> Callable[[], object]:
    import cv2

    cv2.setNumThreads(request.threads)
    kind, value = request.settings["kind"], request.settings["value"]
    height, width, _ = request.settings["shape"]
    if kind == "invert":
        return lambda: cv2.bitwise_not(source, target)
    if kind == "box":
        return lambda: cv2.blur(source, (int(value), int(value)), target)
    if kind == "gaussian":
        return lambda: cv2.GaussianBlur(source, (0, 0), value, target)
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), value, 1)
    flags = cv2.INTER_NEAREST if kind == "nearest" else cv2.INTER_LINEAR
    return lambda: cv2.warpAffine(source, turn, (width, height), target, flags)


def opencv(request: Request) -> Outcome:
    source = source_of(request)
    target = np.zeros_like(source)
    return median_ms(opencv_call(request, source, target)), target


def opencv_premultiplied(request: Request) -> Outcome:
    import cv2

    source = source_of(request)
    weighted, filtered, target = (np.zeros_like(source) for _ in range(3))
    apply = opencv_call(request, weighted, filtered)

    def call() -> None:
        cv2.cvtColor(source, cv2.COLOR_RGBA2mRGBA, weighted)
        apply()
        cv2.cvtColor(filtered, cv2.COLOR_mRGBA2RGBA, target)

    return median_ms(call), target


def opencv_opencl(request: Request) -> Outcome:
    os.environ.setdefault("OPENCV_OPENCL_RUNTIME", "libOpenCL.so.1")
    os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":GPU:")
    import cv2

    if not cv2.ocl.useOpenCL():
        raise RuntimeError("OpenCV found no OpenCL GPU")
    source = source_of(request)
    target = cv2.UMat(np.zeros_like(source))
    call = opencv_call(request, cv2.UMat(source), target)
    return median_ms(lambda: (call(), cv2.ocl.finish())), target.get()


def cupy(request: Request) -> Outcome:
    import cupy as cp
    from cupyx.scipy import ndimage

    source = cp.asarray(np.atleast_3d(source_of(request)))
    target = cp.zeros_like(source)
    kind, value = request.settings["kind"], request.settings["value"]

    def call() -> None:
        if kind == "invert":
            cp.invert(source, out=target)
        elif kind == "box":
            ndimage.uniform_filter(source, (int(value), int(value), 1), target)
        elif kind == "gaussian":
            ndimage.gaussian_filter(source, (value, value, 0), output=target, truncate=3)
        else:
            ndimage.rotate(source, value, (1, 0), False, target, int(kind == "bilinear"))
        cp.cuda.Device().synchronize()

    return median_ms(call), target.get()


def vips_command(request: Request) -> Outcome:
    os.environ["VIPS_CONCURRENCY"] = str(request.threads)
    import pyvips

    pyvips.cache_set_max(0)
    settings = request.settings
    options = {"compression": 1} if settings["output"].endswith("png") else {"Q": JPEG_QUALITY}

    def call() -> None:
        image = pyvips.Image.new_from_file(settings["input"], access="sequential")
        image.gaussblur(settings["value"]).write_to_file(settings["output"], **options)

    return median_ms(call), np.zeros(0)


def pillow_command(request: Request) -> Outcome:
    from PIL import Image, ImageFilter

    settings = request.settings

    def call() -> None:
        image = Image.open(settings["input"]).filter(ImageFilter.GaussianBlur(settings["value"]))
        image.save(settings["output"], compress_level=1, quality=JPEG_QUALITY)

    return median_ms(call), np.zeros(0)
