// The mirror of core/src/ray/trace/environment.rs. The world's environment is nine coefficients
// of diffuse light followed by the map, or null.

GL_INLINE float3 gl_sample_map(const gl_world *world, float x, float y) {
    uint width = world->map_width, column = (uint)x, row = (uint)y;
    global const gl_vec3 *upper = world->environment + 9 + min(max(row, 1u) - 1, world->map_height - 1) * width;
    global const gl_vec3 *lower = world->environment + 9 + min(row, world->map_height - 1) * width;
    uint left = (column + width - 1) % width, right = column % width;
    float3 top = gl_load(upper[left]) + (gl_load(upper[right]) - gl_load(upper[left])) * (x - (float)column);
    float3 bottom = gl_load(lower[left]) + (gl_load(lower[right]) - gl_load(lower[left])) * (x - (float)column);
    return top + (bottom - top) * (y - (float)row);
}

GL_INLINE float3 gl_background(const gl_world *world, const gl_trace_frame *frame, float3 d) {
    if (!GL_EVERY_FEATURE || !world->environment) return gl_sky_color(frame->sky, d);
    float across = gl_saturate(gl_atan2(d.z, d.x) * (0.5f * M_1_PI_F) + 0.5f) * (float)world->map_width + 0.5f;
    float down = gl_saturate(gl_atan2(sqrt(d.x * d.x + d.z * d.z), d.y) * M_1_PI_F) * (float)world->map_height + 0.5f;
    return gl_sample_map(world, across, down);
}

GL_INLINE float3 gl_open_light(const gl_world *world, const gl_trace_frame *frame, float3 normal, float3 direction) {
    if (!GL_EVERY_FEATURE || !world->environment) return gl_sky_color(frame->sky, direction);
    return gl_max3(gl_reconstruct(world->environment, 9, normal), 0.0f);
}
