"""OpenGL on Mesa's llvmpipe. The time ends when drawing does, before any read-back."""

import os
from typing import Any

import moderngl
import numpy as np
from protocol import Outcome, Request, median_ms

FRAGMENT = """#version 330
in vec3 color;
out vec4 pixel;
void main() { pixel = vec4(color, 1); }"""

CIRCLE = """#version 330
uniform float segments, radius;
out vec3 color;
void main() {
    float t = gl_VertexID / segments;
    vec2 turn = vec2(cos(6.2831853 * t), sin(6.2831853 * t));
    color = vec3((turn + 1) / 2, t);
    gl_Position = vec4(turn * radius, 0, 1);
}"""

MESH = """#version 330
uniform mat4 to_clip;
in vec3 position, vertex_color;
in vec4 place, turn;
out vec3 color;
void main() {
    vec3 turned = position + 2 * cross(turn.xyz, cross(turn.xyz, position) + turn.w * position);
    gl_Position = to_clip * vec4(turned * place.w + place.xyz, 1);
    gl_Position.z = gl_Position.w - 2 * gl_Position.z;
    color = vertex_color;
}"""


def open_context(request: Request) -> Any:
    # With one thread it is fastest drawing on the caller's own.
    os.environ["LP_NUM_THREADS"] = str(request.threads if request.threads > 1 else 0)
    os.environ.update(LIBGL_ALWAYS_SOFTWARE="1", EGL_PLATFORM="surfaceless")
    settings: dict[str, Any] = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
    context = moderngl.create_standalone_context(**settings)
    if "llvmpipe" not in context.info["GL_RENDERER"]:
        raise RuntimeError(f"OpenGL is {context.info['GL_RENDERER']}, not llvmpipe")
    return context


def draw(context: Any, target: Any, array: Any, **arguments: int) -> Outcome:
    def frame() -> None:
        target.clear(0, 0, 0, 1)
        array.render(**arguments)
        context.finish()

    target.use()
    milliseconds = median_ms(frame)
    rgba = np.frombuffer(target.read(components=4), np.uint8).reshape(target.height, -1, 4)
    context.release()
    return milliseconds, rgba[::-1, :, [2, 1, 0, 3]]


def circle(request: Request) -> Outcome:
    context = open_context(request)
    program = context.program(vertex_shader=CIRCLE, fragment_shader=FRAGMENT)
    segments = request.settings["segments"]
    program["segments"], program["radius"] = segments, request.settings["radius"]
    target = context.framebuffer(context.renderbuffer((800, 800)))
    vertices = context.vertex_array(program, [])
    return draw(context, target, vertices, mode=moderngl.TRIANGLE_FAN, vertices=segments)


def mesh(request: Request) -> Outcome:
    context = open_context(request)
    context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    program = context.program(vertex_shader=MESH, fragment_shader=FRAGMENT)
    program["to_clip"] = request.settings["to_clip"]
    positions, colors, indices = (context.buffer(path.read_bytes()) for path in request.inputs[:3])
    places = request.array(3, np.float32, -1, 8)[:, :4]
    turns = request.array(3, np.int16, -1, 16)[:, 8:12] / np.float32(32767)
    instances = context.buffer(np.hstack([places, turns]).tobytes())
    layout = [
        (positions, "3f", "position"),
        (colors, "3f", "vertex_color"),
        (instances, "4f 4f/i", "place", "turn"),
    ]
    size = (1920, 1080)
    target = context.framebuffer(context.renderbuffer(size), context.depth_renderbuffer(size))
    vertices = context.vertex_array(program, layout, indices)
    return draw(context, target, vertices, instances=len(places))
