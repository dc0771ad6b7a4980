// The mirror of core/src/sky/paint.rs, and of the batch in mod.rs.

typedef struct {
    gl_sky_light light;
    gl_pixel_rays rays;
    float exposure;
    uint width, height;
} gl_sky_frame;

GL_INLINE float3 gl_seen(const gl_sky_light *sky, float3 eye, float3 direction) {
    float3 sun = gl_load(sky->sun_direction), off_sun = direction - sun;
    float gap2 = gl_dot(off_sun, off_sun);
    float disc = gl_saturate((2.6e-4f - gap2) * 2e4f) * 4.0f + 1.2e-4f / (gap2 + 4e-4f);
    float3 clear = gl_clear_sky(sky, direction) + gl_load(sky->sun) * disc;
    float2 place = gl_cloud_place(sky, eye, direction);
    float coarse = gl_cloud_depth(sky, place);
    if (!(coarse > -0.06f && direction.y > 0.0f)) return clear;
    float depth = coarse + gl_octaves(place, GL_COARSE_OCTAVES, GL_COARSE_OCTAVES + 3);
    float sunward = gl_octaves(place + sun.xz * 0.16f, 0, 2) + (0.5f - sky->cloud_threshold);
    float lit = gl_saturate((depth - sunward) * 3.2f + (0.75f - depth * 2.0f));
    float opacity = gl_cloud_opacity(depth, direction.y);
    return opacity > 0.0f ? clear + (gl_cloud_color(sky, direction, lit) - clear) * opacity : clear;
}

kernel void gl_paint_sky(gl_sky_frame frame, global uint *pixels) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= frame.width || pixels[y * frame.width + x] != 0) return;
    float3 direction = gl_pixel_direction(frame.rays, (float)x + 0.5f, (float)y + 0.5f);
    float3 color = gl_develop(gl_seen(&frame.light, gl_load(frame.rays.origin), direction) * frame.exposure);
    pixels[y * frame.width + x] = gl_pack_pixel(color + gl_dither(x, y));
}

kernel void gl_sky_radiance_batch(gl_sky_light sky, gl_vec3 point, global const gl_vec3 *restrict directions, uint count,
                                  global gl_vec3 *restrict results) {
    uint at = get_global_id(0);
    if (at >= count) return;
    float3 direction = gl_load(directions[at]);
    results[at] = gl_store(gl_under_clouds(&sky, gl_load(point), direction, gl_clear_sky(&sky, direction)));
}
