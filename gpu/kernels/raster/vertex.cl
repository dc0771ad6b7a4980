// The mirror of core/src/raster/settings.rs and vertex.rs. A corner is a float4.

#define GL_GUARD 16777216.0f

typedef struct {
    gl_vec3 sun_direction, sun, sky, haze, sun_haze;
    float haze_density;
} gl_lighting;

typedef struct {
    float rows[4][4];
    uint levels[GL_MAX_LEVELS][2];
    gl_lighting lighting;
    gl_vec3 wind_push;
    float wind_phase;
    gl_vec3 eye;
    float translucency;
    uint width, height, first_id, end_id, triangle_bits, last_vertex, paint, lights, cull_back;
} gl_draw_settings;

// `list` is null for a fan, and `levels` for level 0.
#define GL_DRAW_PARAMETERS                                                                        \
    gl_draw_settings settings, global const gl_vec3 *restrict positions,                          \
        global const uint *restrict list, global const uint4 *restrict instances,                 \
        global const uchar *restrict levels

GL_INLINE bool gl_needs_no_clip(float4 corner) {
    return (corner.z <= corner.w) & (gl_max(fabs(corner.x), fabs(corner.y)) < corner.w * GL_GUARD);
}

GL_INLINE float gl_snap(float value) {
    return (float)(int)(gl_min(gl_max(value, -GL_GUARD), GL_GUARD) + GL_ROUNDER - GL_ROUNDER);
}

GL_INLINE float3 gl_project(float4 corner) {
    float inverse = 1.0f / corner.w;
    return (float3)(gl_snap(corner.x * inverse), gl_snap(corner.y * inverse), corner.z * inverse);
}

GL_INLINE float3 gl_wind_push(const gl_draw_settings *settings, gl_instance instance) {
    float x = instance.position.x, z = instance.position.z, phase = settings->wind_phase;
    float gust = 0.5f + gl_wave(x * 0.13f + z * 0.07f - phase) * 0.35f + gl_wave(x * 1.7f - z * 1.3f + phase * 3.0f) * 0.15f;
    return gl_load(settings->wind_push) * gust;
}

GL_INLINE float3 gl_place_vertex(gl_instance instance, float3 push, gl_vec3 v) {
    return (gl_turn(instance, gl_load(v)) + push * (v.y * v.y)) * instance.scale + instance.position;
}

GL_INLINE float gl_row_times(const float *row, float3 p) { return p.x * row[0] + p.y * row[1] + p.z * row[2] + row[3]; }

GL_INLINE float4 gl_to_corner(const gl_draw_settings *settings, float3 p) {
    return (float4)(gl_row_times(settings->rows[0], p), gl_row_times(settings->rows[1], p),
                    gl_row_times(settings->rows[2], p), gl_row_times(settings->rows[3], p));
}

// Chosen by comparisons, since an index would move the settings out of the registers.
GL_INLINE uint2 gl_level_of(const gl_draw_settings *settings, global const uchar *levels, uint instance) {
    uint level = levels ? levels[instance] : 0;
    uint2 range = 0;
#pragma unroll
    for (uint each = 0; each < GL_MAX_LEVELS; each++)
        if (each == level) range = (uint2)(settings->levels[each][0], settings->levels[each][1]);
    return range;
}

GL_INLINE uint3 gl_vertex_indices(const gl_draw_settings *settings, global const uint *list, uint first_vertex, uint triangle) {
    uint3 indices = list ? vload3(triangle, list) : (uint3)(0, triangle + 1, triangle + 2);
    return min(add_sat(indices, (uint3)(first_vertex)), (uint3)(settings->last_vertex));
}
