// The mirror of core/src/raster/shade.rs.

#define GL_PAINT_UV 1u
#define GL_PAINT_LIT 2u
#define GL_LIGHTS_BY_VERTEX 2u

GL_INLINE float2 gl_relative(float4 corner, bool whole, float2 pixel) {
    return whole ? (gl_project(corner).xy - pixel) * corner.w : corner.xy - pixel * corner.w;
}

GL_INLINE float2 gl_corner_weights(const gl_draw_settings *settings, float3 first, float3 second, float3 third, float2 pixel) {
    float4 p = gl_to_corner(settings, first), q = gl_to_corner(settings, second), r = gl_to_corner(settings, third);
    bool whole = gl_needs_no_clip(p) & gl_needs_no_clip(q) & gl_needs_no_clip(r);
    float2 a = gl_relative(p, whole, pixel), b = gl_relative(q, whole, pixel), c = gl_relative(r, whole, pixel);
    float3 areas = fabs((float3)(b.x * c.y - c.x * b.y, c.x * a.y - a.x * c.y, a.x * b.y - b.x * a.y));
    return areas.yz * (1.0f / gl_max(areas.x + areas.y + areas.z, 1e-30f));
}

GL_INLINE float3 gl_between(float3 a, float3 b, float3 c, float2 weights) { return a + (b - a) * weights.x + (c - a) * weights.y; }

GL_INLINE float3 gl_attribute(global const gl_vec3 *values, uint3 at, float2 weights) {
    return gl_between(gl_load(values[at.x]), gl_load(values[at.y]), gl_load(values[at.z]), weights);
}

GL_INLINE float3 gl_lit_color(const gl_draw_settings *settings, float3 albedo, float3 point, float3 normal, float3 sky, float sun) {
    gl_lighting light = settings->lighting;
    float3 view = point - gl_load(settings->eye);
    float distance = sqrt(gl_dot(view, view));
    float toward_sun = gl_max(gl_dot(view, gl_load(light.sun_direction)) / distance, 0.0f);
    float glare = (toward_sun * toward_sun) * (toward_sun * toward_sun);
    float facing = gl_dot(normal, gl_load(light.sun_direction));
    float direct = gl_max(facing, 0.0f) + (glare * 1.5f + 0.4f) * settings->translucency;
    float3 color = albedo * (sky * gl_load(light.sky) * (normal.y * (1.0f / 3.0f) + 2.0f / 3.0f) + gl_load(light.sun) * (sun * direct));
    float3 haze = (gl_load(light.sun_haze) - gl_load(light.haze)) * glare + gl_load(light.haze);
    float depth = distance * light.haze_density;
    return haze + (color - haze) * (1.0f / (1.0f + depth + depth * depth * 0.5f));
}

// An attribute that the mesh lacks is null.
kernel void gl_shade(GL_DRAW_PARAMETERS, global const gl_vec3 *restrict normals, global const gl_vec3 *restrict colors,
                     global const float2 *restrict uvs, global const uint *restrict lights,
                     global const ulong *restrict nearest, global uint *restrict pixels) {
    uint x = get_global_id(0), y = get_global_id(1), at = y * settings.width + x;
    if (x >= settings.width) return;
    uint id = ~(uint)nearest[at] - settings.first_id;
    if (id >= settings.end_id - settings.first_id) return;
    uint index = id >> settings.triangle_bits, triangle = id - (index << settings.triangle_bits);
    gl_instance instance = gl_unpack_instance(instances, index);
    uint3 vertices = gl_vertex_indices(&settings, list, instance.first_vertex, gl_level_of(&settings, levels, index).x + triangle);
    float3 push = gl_wind_push(&settings, instance);
    float3 a = gl_place_vertex(instance, push, positions[vertices.x]), b = gl_place_vertex(instance, push, positions[vertices.y]);
    float3 c = gl_place_vertex(instance, push, positions[vertices.z]);
    float2 weights = gl_corner_weights(&settings, a, b, c, (float2)((float)(x * 256 + 128), (float)(y * 256 + 128)));
    if (settings.paint == GL_PAINT_UV) {
        float3 uv = 0.0f;
        if (uvs) uv = gl_between((float3)(uvs[vertices.x], 0.0f), (float3)(uvs[vertices.y], 0.0f), (float3)(uvs[vertices.z], 0.0f), weights);
        pixels[at] = gl_pack_pixel(uv);
        return;
    }
    float3 color = (colors ? gl_attribute(colors, vertices, weights) : (float3)(1.0f)) * instance.tint;
    if (settings.paint == GL_PAINT_LIT) {
        float3 point = gl_between(a, b, c, weights), face = gl_cross(b - a, c - a);
        float3 normal = normals ? gl_turn(instance, gl_attribute(normals, vertices, weights))
                      : gl_dot(face, point - gl_load(settings.eye)) > 0.0f ? -face : face;
        normal *= 1.0f / sqrt(gl_max(gl_dot(normal, normal), 1e-30f));
        uint3 from = settings.lights == GL_LIGHTS_BY_VERTEX ? vertices : (uint3)(index);
        uint3 light = lights ? (uint3)(lights[from.x], lights[from.y], lights[from.z]) : (uint3)(~0u);
        float3 sky = gl_between(gl_from_bytes(light.x), gl_from_bytes(light.y), gl_from_bytes(light.z), weights);
        float sun = gl_between(gl_from_bytes(light.x >> 24), gl_from_bytes(light.y >> 24), gl_from_bytes(light.z >> 24), weights).x;
        color = gl_develop(gl_lit_color(&settings, color, point, normal, sky, sun));
    }
    pixels[at] = gl_pack_pixel(color);
}
