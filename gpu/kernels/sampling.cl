// The mirror of core/src/sampling. It needs math.cl.

#ifndef GL_SAMPLING_CL
#define GL_SAMPLING_CL

#define GL_GOLDEN 0x9e3779b9u

GL_INLINE uint gl_mix(uint x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

GL_INLINE uint gl_item_key(uint seed, uint item) {
    seed = gl_mix(seed ^ GL_GOLDEN);
    return gl_mix(item + seed) ^ seed;
}

GL_INLINE uint gl_draw_bits(uint key, uint draw) { return gl_mix(key + draw * GL_GOLDEN); }

GL_INLINE float gl_to_unit(uint bits) { return (float)(int)(bits >> 8) * 0x1p-24f; }

GL_INLINE uint gl_random_bits(uint seed, uint item, uint draw) {
    return gl_draw_bits(gl_item_key(seed, item), draw);
}

GL_INLINE float gl_random_unit(uint seed, uint item, uint draw) {
    return gl_to_unit(gl_random_bits(seed, item, draw));
}

GL_INLINE float2 gl_pixel_jitter(uint key, uint sample) {
    if (sample == 0) return (float2)(0.5f);
    return (float2)(gl_to_unit(gl_draw_bits(key, 0) + sample * 0xc13fa9a9u),
                    gl_to_unit(gl_draw_bits(key, 1) + sample * 0x91e10da5u));
}

GL_INLINE float3 gl_sphere_point(float u, float v) {
    float y = 1.0f - u * 2.0f;
    float ring = sqrt(1.0f - y * y);
    float2 turn = gl_sin_cos(v * GL_TAU);
    return (float3)(ring * turn.y, y, ring * turn.x);
}

#define GL_SPHERE 0u
#define GL_HEMISPHERE 1u
#define GL_DISC 2u

GL_INLINE float3 gl_fibonacci_point(uint shape, uint index, uint count) {
    uint turn = index * GL_GOLDEN + (uint)(int)((float)(int)index * 0.4972303f);
    float2 around = gl_sin_cos((float)(int)turn * (GL_TAU / 4294967296.0f));
    float scale = 0.5f / (float)count;
    float before = (float)(int)(2 * index + 1) * scale, after = (float)(int)(2 * (count - index) - 1) * scale;
    float ring = sqrt(shape == GL_SPHERE ? before * after * 4.0f : shape == GL_HEMISPHERE ? before * (after + 1.0f) : before);
    return (float3)(ring * around.y, shape == GL_SPHERE ? after - before : shape == GL_HEMISPHERE ? after : 0.0f, ring * around.x);
}

GL_INLINE float3 gl_gaussian_vector(uint key, uint draw) {
    float first = sqrt(gl_log2(1.0f - gl_to_unit(gl_draw_bits(key, draw))) * (-2.0f * GL_LN_2));
    float second = sqrt(gl_log2(1.0f - gl_to_unit(gl_draw_bits(key, draw + 1))) * (-2.0f * GL_LN_2));
    float2 turn = gl_sin_cos(gl_to_unit(gl_draw_bits(key, draw + 2)) * GL_TAU);
    float other = gl_sin_cos(gl_to_unit(gl_draw_bits(key, draw + 3)) * GL_TAU).x;
    return (float3)(first * turn.y, first * turn.x, second * other);
}

#endif
