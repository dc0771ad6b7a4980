// The ghost scene: the mirror of GhostFrame in core/src/ray/ghost.rs.

#define GL_GHOST_TINT (float3)(0.55f, 0.85f, 1.0f)
#define GL_HALO_TINT (float3)(0.12f, 0.42f, 1.0f)
#define GL_NIGHT (float3)(0.008f, 0.014f, 0.034f)
#define GL_FOG_TINT (float3)(0.075f, 0.125f, 0.2f)
#define GL_STAR_TINT (float3)(0.7f, 0.82f, 1.0f)
#define GL_STAR_CELLS 44.0f

typedef struct {
    gl_pixel_rays rays;
    gl_vec3 center;
    float radius, inverse_radius2, eye_distance2, glow, halo, drift;
    float star_sharpness, star_brightness;
    uint width, height, samples;
} gl_ghost_frame;

GL_INLINE float gl_fog_density(gl_ghost_frame frame, float3 d) {
    float swirl = gl_wave(d.x * 1.1f + d.z * 0.7f + d.y * 0.9f + frame.drift);
    float curl = gl_wave(d.x * 2.3f - d.z * 1.3f - d.y * 1.7f + swirl * 0.25f - frame.drift);
    float wisps = gl_wave(d.y * 3.1f + swirl * 0.3f + curl * 0.22f + frame.drift) * 0.2f + curl * 0.1f;
    float depth = gl_max(0.5f - d.y * 0.8f + wisps * 0.6f, 0.0f);
    return depth * depth;
}

GL_INLINE float gl_star_light(gl_ghost_frame frame, float3 direction) {
    float3 p = direction * GL_STAR_CELLS + 64.5f;
    int x = (int)p.x, y = (int)p.y, z = (int)p.z;
    uint bits = gl_mix(x | y << 8 | z << 16);
    float3 corner = (float3)((float)x, (float)y, (float)z);
    float3 place = (float3)((float)(bits & 255), (float)(bits >> 8 & 255), (float)(bits >> 16 & 255));
    float3 offset = p - corner - (place * (0.5f / 255.0f) + 0.25f);
    float spot = gl_max(1.0f - gl_dot(offset, offset) * frame.star_sharpness, 0.0f);
    float magnitude = (float)(bits >> 24) * (1.0f / 255.0f);
    return spot * spot * (magnitude * magnitude * frame.star_brightness);
}

GL_INLINE float3 gl_ghost_color(gl_ghost_frame frame, float3 direction) {
    gl_ray ray = gl_ray_from(gl_load(frame.rays.origin), direction);
    gl_approach approach = gl_test_sphere(ray, 1.0f, (float4)(gl_load(frame.center), 1.0f));
    float nearest2 = approach.distance2 * frame.inverse_radius2;
    if (frame.eye_distance2 > 1.0f && !(approach.t > 0.0f)) nearest2 = frame.eye_distance2;

    float beyond = gl_max(nearest2 - 1.0f, 0.0f);
    float fade = 1.0f / (1.0f + beyond * 2.5f);
    float fade4 = (fade * fade) * (fade * fade);
    float edge = gl_max(1.0f - beyond * 30.0f, 0.0f);
    float cover = edge * edge;
    gl_ghost_look shade = {1.0f, 0.92f, 0.92f + 0.25f};
    if (nearest2 < 1.0f) shade = gl_ghost_shade(sqrt(1.0f - nearest2));

    float fog = gl_fog_density(frame, direction);
    float stars = gl_star_light(frame, direction) * gl_max(1.0f - fog, 0.0f);
    float lit_fog = fog * (0.75f + fade * frame.halo * 1.6f);
    float3 background = GL_FOG_TINT * lit_fog + GL_STAR_TINT * stars + GL_NIGHT;
    float halo = shade.fresnel * (fade * 0.3f + fade4 * 0.7f) * frame.halo;
    return background * (1.0f - shade.opacity * cover)
         + GL_GHOST_TINT * (shade.brightness * cover * frame.glow) + GL_HALO_TINT * halo;
}

kernel void gl_render_ghost(gl_ghost_frame frame, global uint *pixels) {
    uint index = get_global_id(0);
    if (index >= frame.width * frame.height) return;
    uint y = index / frame.width, x = index - y * frame.width;
    float3 sum = 0.0f;
    for (uint sample = 0; sample < frame.samples; sample++) {
        float2 jitter = gl_pixel_jitter(gl_item_key(0, index), sample);
        sum += gl_ghost_color(frame, gl_pixel_direction(frame.rays, (float)x + jitter.x, (float)y + jitter.y));
    }
    float noise = (float)(int)(x * 0xc13fa9a9u + y * 0x91e10da5u) * (0.99f / 255.0f / 4294967296.0f);
    pixels[index] = gl_pack_pixel(sum * (1.0f / (float)frame.samples) + noise);
}
