// The mirror of core/src/math. Plain OpenCL C 1.2; build it with
// -cl-fp32-correctly-rounded-divide-sqrt to get the CPU's bits.

#ifndef GL_MATH_CL
#define GL_MATH_CL

#pragma OPENCL FP_CONTRACT OFF

#define GL_INLINE static inline __attribute__((always_inline))

#define GL_PI 3.14159265358979f
#define GL_TAU 6.28318530717959f
#define GL_LN_2 0.693147180559945f
#define GL_LOG2_E 1.44269504088896f

// Three floats as Rust lays them out; a float3 would take the room of four.
typedef struct {
    float x, y, z;
} gl_vec3;

GL_INLINE float3 gl_load(gl_vec3 v) { return (float3)(v.x, v.y, v.z); }

GL_INLINE gl_vec3 gl_store(float3 v) {
    gl_vec3 stored = {v.x, v.y, v.z};
    return stored;
}

// Unlike the built-ins, these fix what a NaN or a signed zero gives: the second argument.
GL_INLINE float gl_min(float a, float b) { return a < b ? a : b; }
GL_INLINE float gl_max(float a, float b) { return a > b ? a : b; }
GL_INLINE float gl_saturate(float x) { return gl_min(gl_max(x, 0.0f), 1.0f); }

GL_INLINE float gl_dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

GL_INLINE float3 gl_cross(float3 a, float3 b) {
    return (float3)(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

GL_INLINE float3 gl_normalize(float3 v) { return v * (1.0f / sqrt(gl_dot(v, v))); }

GL_INLINE float3 gl_min3(float3 a, float3 b) {
    return (float3)(gl_min(a.x, b.x), gl_min(a.y, b.y), gl_min(a.z, b.z));
}

GL_INLINE float3 gl_max3(float3 a, float3 b) {
    return (float3)(gl_max(a.x, b.x), gl_max(a.y, b.y), gl_max(a.z, b.z));
}

GL_INLINE float gl_min_element(float3 v) { return gl_min(gl_min(v.x, v.y), v.z); }
GL_INLINE float gl_max_element(float3 v) { return gl_max(gl_max(v.x, v.y), v.z); }

GL_INLINE float3 gl_normalize_or(float3 v, float3 fallback) {
    float largest = gl_max_element(fabs(v));
    return largest > 1e-30f ? gl_normalize(v * (1.0f / largest)) : fallback;
}

// Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits of the sum.
#define GL_ROUNDER 12582912.0f

// The sine in x and the cosine in y.
GL_INLINE float2 gl_sin_cos(float x) {
    float rounded = x * 0.636619772367581f + GL_ROUNDER;
    uint quadrant = as_uint(rounded);
    float k = rounded - GL_ROUNDER;
    float r = x - k * 1.5703125f - k * 4.8065186e-4f - k * 3.1739473e-6f - k * 9.920935e-10f;
    float z = r * r;
    float s = ((z * -1.950524e-4f + 8.33209e-3f) * z - 0.16666654f) * z * r + r;
    float c = (((z * 2.4375144e-5f - 1.3886602e-3f) * z + 4.166662e-2f) * z - 0.5f) * z + 1.0f;
    bool even = (quadrant & 1) == 0;
    return (float2)(as_float(as_uint(even ? s : c) ^ ((quadrant & 2) << 30)),
                    as_float(as_uint(even ? c : s) ^ (((quadrant + 1) & 2) << 30)));
}

GL_INLINE float gl_scaled_exp2(float x, float f, uint k) {
    float high = (f * 1.5353362e-4f + 1.3398875e-3f) * f + 9.618437e-3f;
    float power = (((high * f + 5.5503324e-2f) * f + 0.24022648f) * f + GL_LN_2) * f + 1.0f;
    float scaled = as_float(as_uint(power) + (k << 23));
    return x < -126.0f ? 0.0f : x < 128.0f ? scaled : x + INFINITY;
}

GL_INLINE float gl_exp2(float x) {
    float rounded = x + GL_ROUNDER;
    return gl_scaled_exp2(x, x - (rounded - GL_ROUNDER), as_uint(rounded));
}

GL_INLINE float gl_exp(float x) {
    float exponent = x * GL_LOG2_E;
    float rounded = exponent + GL_ROUNDER;
    float k = rounded - GL_ROUNDER;
    float reduced = x - k * 0.6933594f + k * 2.1219444e-4f;
    return gl_scaled_exp2(exponent, reduced * GL_LOG2_E, as_uint(rounded));
}

GL_INLINE float gl_log2(float x) {
    uint shifted = as_uint(x) + (0x3f800000u - 0x3f3504f3u);
    float exponent = (float)((int)(shifted >> 23) - 127);
    float mantissa = as_float((shifted & 0x007fffffu) + 0x3f3504f3u);
    float s = (mantissa - 1.0f) / (mantissa + 1.0f);
    float z = s * s;
    float result = (((z * 0.4317915f + 0.57671225f) * z + 0.96179885f) * z + 2.88539f) * s + exponent;
    return x < FLT_MIN ? -INFINITY : x < INFINITY ? result : x;
}

GL_INLINE float gl_pow(float x, float y) { return y == 0.0f ? 1.0f : gl_exp2(y * gl_log2(x)); }

GL_INLINE float gl_atan2(float y, float x) {
    float small = gl_min(fabs(x), fabs(y)), large = gl_max(fabs(x), fabs(y));
    float t = large > 0.0f ? small / large : 0.0f;
    float z = t * t;
    float high = ((z * 2.9745866e-3f - 1.6581168e-2f) * z + 4.3553516e-2f) * z - 7.580576e-2f;
    float low = (((high * z + 0.106789395f) * z - 0.14214209f) * z + 0.19994137f) * z - 0.33333167f;
    float angle = low * z * t + t;
    angle = fabs(y) > fabs(x) ? GL_PI * 0.5f - angle : angle;
    angle = x < 0.0f ? GL_PI - angle : angle;
    return y < 0.0f ? -angle : angle;
}

GL_INLINE float gl_wave(float x) {
    float centred = x - (x + 25165824.0f - 25165824.0f);
    return centred * 4.0f * (1.0f - fabs(centred));
}

GL_INLINE float gl_linear_to_srgb(float linear) {
    return linear > 0.0031308f ? gl_pow(linear, 1.0f / 2.4f) * 1.055f - 0.055f : linear * 12.92f;
}

GL_INLINE float gl_srgb_to_linear(float encoded) {
    return encoded > 0.04045f ? gl_pow((encoded + 0.055f) / 1.055f, 2.4f) : encoded / 12.92f;
}

GL_INLINE float3 gl_encode_srgb(float3 c) {
    return (float3)(gl_linear_to_srgb(c.x), gl_linear_to_srgb(c.y), gl_linear_to_srgb(c.z));
}

GL_INLINE float gl_develop_channel(float light) {
    float over = gl_max(light - 0.6f, 0.0f);
    float root = sqrt(gl_min(gl_max(light, 0.0f), 0.6f) + over / (1.0f + over * 2.5f));
    return (((root * 0.11093661f - 0.011844838f) * root - 0.39010736f) * root + 1.323937f) * root - 0.030323854f;
}

GL_INLINE float3 gl_develop(float3 c) {
    return (float3)(gl_develop_channel(c.x), gl_develop_channel(c.y), gl_develop_channel(c.z));
}

GL_INLINE float3 gl_from_bytes(uint word) {
    return convert_float3((uint3)(word, word >> 8, word >> 16) & 255) * (1.0f / 255.0f);
}

GL_INLINE uint gl_to_byte(float value) { return (uint)(int)(gl_saturate(value) * 255.0f + 0.5f); }

GL_INLINE uint gl_pack_pixel(float3 color) {
    return gl_to_byte(color.x) << 16 | gl_to_byte(color.y) << 8 | gl_to_byte(color.z) | 0xff000000u;
}

GL_INLINE uint gl_pack_bytes(float3 first, float last) {
    return gl_to_byte(first.x) | gl_to_byte(first.y) << 8 | gl_to_byte(first.z) << 16 | gl_to_byte(last) << 24;
}

GL_INLINE float gl_dither(uint x, uint y) {
    return (float)(int)(x * 0xc13fa9a9u + y * 0x91e10da5u) * (1.0f / 255.0f / 4294967296.0f);
}

#endif
