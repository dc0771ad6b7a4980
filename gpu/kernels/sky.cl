// The mirror of core/src/sky. It needs math.cl.

#ifndef GL_SKY_CL
#define GL_SKY_CL

#define GL_EARTH 760.0f
#define GL_FORWARD 0.76f
#define GL_COARSE_OCTAVES 3

typedef struct {
    gl_vec3 sun_direction, depth, rayleigh;
    float mie, sun_air_mass;
    gl_vec3 sun_through, glow, sun, cloud_lit, cloud_shade;
    float cloud_threshold, cloud_scale, cloud_offset[2];
} gl_sky_light;

GL_INLINE float gl_air_mass(float up) {
    float along = gl_max(up, 0.0f) * GL_EARTH;
    return (2.0f * GL_EARTH + 1.0f) / (sqrt(along * along + (2.0f * GL_EARTH + 1.0f)) + along);
}

GL_INLINE float3 gl_clear_sky(const gl_sky_light *sky, float3 direction) {
    float mass = gl_air_mass(direction.y), cosine = gl_dot(direction, gl_load(sky->sun_direction));
    float spread = (1.0f + GL_FORWARD * GL_FORWARD) - cosine * (2.0f * GL_FORWARD);
    float rayleigh = cosine * cosine + 1.0f, mie = sky->mie / (spread * sqrt(spread));
    float3 depth = gl_load(sky->depth), sun_through = gl_load(sky->sun_through), apart = (mass - sky->sun_air_mass) * depth;
    float3 through = (float3)(gl_exp(mass * -depth.x), gl_exp(mass * -depth.y), gl_exp(mass * -depth.z));
    float3 mean = select((through + sun_through) * 0.5f, (sun_through - through) / apart, fabs(apart) > 0.02f);
    return (rayleigh * gl_load(sky->rayleigh) + mie) * mass * mean + (1.0f - through * through * through) * gl_load(sky->glow)
         + (float3)(0.00012f, 0.00022f, 0.0005f);
}

GL_INLINE float gl_lattice_value(uint x, uint z) {
    uint mixed = x ^ z;
    return (float)(int)((mixed ^ mixed >> 15) * 0x846ca68bu >> 8) * 0x1p-24f;
}

GL_INLINE float gl_value_noise(float2 place) {
    float2 cell = place + GL_ROUNDER, share = place - (cell - GL_ROUNDER) + 0.5f;
    share = share * share * (3.0f - share * 2.0f);
    uint left = (as_uint(cell.x) & 255) * 0x9e3779b9u, right = (as_uint(cell.x) + 1 & 255) * 0x9e3779b9u;
    uint close = (as_uint(cell.y) & 255) * 0x7feb352du + 1, distant = (as_uint(cell.y) + 1 & 255) * 0x7feb352du + 1;
    float a = gl_lattice_value(left, close), b = gl_lattice_value(right, close);
    float c = gl_lattice_value(left, distant), d = gl_lattice_value(right, distant);
    float first = a + (b - a) * share.x, second = c + (d - c) * share.x;
    return first + (second - first) * share.y;
}

GL_INLINE float gl_octaves(float2 place, int from, int to) {
    float sum = 0.0f, amplitude = 0.52f;
#pragma unroll
    for (int octave = 0; octave < to; octave++) {
        if (octave >= from) sum += (gl_value_noise(place) - 0.5f) * amplitude;
        place = (float2)(place.x * 2.0f + place.y, place.y * 2.0f - place.x);
        amplitude *= 0.5f;
    }
    return sum;
}

GL_INLINE float2 gl_cloud_place(const gl_sky_light *sky, float3 point, float3 direction) {
    float reach = 1.15f / (gl_max(direction.y, 0.0f) + 0.15f);
    return point.xz * sky->cloud_scale + direction.xz * reach - (float2)(sky->cloud_offset[0], sky->cloud_offset[1]);
}

GL_INLINE float gl_cloud_depth(const gl_sky_light *sky, float2 place) {
    return gl_octaves(place, 0, GL_COARSE_OCTAVES) + (0.5f - sky->cloud_threshold);
}

GL_INLINE float gl_cloud_opacity(float depth, float up) {
    float thick = gl_saturate(depth * 6.0f);
    return thick * thick * (3.0f - thick * 2.0f) * gl_saturate(up * 7.0f);
}

GL_INLINE float3 gl_cloud_color(const gl_sky_light *sky, float3 direction, float lit) {
    float toward = gl_max(gl_dot(direction, gl_load(sky->sun_direction)), 0.0f);
    float silver = (toward * toward) * (toward * toward);
    return gl_load(sky->cloud_lit) * (lit * (silver * silver * 1.6f + 1.0f)) + gl_load(sky->cloud_shade);
}

GL_INLINE float3 gl_under_clouds(const gl_sky_light *sky, float3 point, float3 direction, float3 clear) {
    float opacity = gl_cloud_opacity(gl_cloud_depth(sky, gl_cloud_place(sky, point, direction)), direction.y);
    return clear + (gl_cloud_color(sky, direction, 0.5f) - clear) * opacity;
}

GL_INLINE float gl_cloud_shadow(const gl_sky_light *sky, float3 point) {
    float3 sun = gl_load(sky->sun_direction);
    return 1.0f - gl_cloud_opacity(gl_cloud_depth(sky, gl_cloud_place(sky, point, sun)), sun.y) * 0.9f;
}

#endif
