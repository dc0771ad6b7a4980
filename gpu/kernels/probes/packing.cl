// The mirror of core/src/probes/packing.rs.

#define GL_MOST_RATIO 2.24f
#define GL_MANTISSAS (float3)(2047.0f, 2047.0f, 1023.0f)

GL_INLINE uint3 gl_quantize(float3 share, float3 most) { return min(convert_uint3_sat(share * most + 0.5f), convert_uint3(most)); }

GL_INLINE uint gl_shared_exponent(float3 color) { return clamp((as_uint(gl_max_element(color)) >> 23) + 1, 32u, 222u); }

GL_INLINE uint3 gl_ratio(float3 value, float3 base, float most) {
    return gl_quantize(select((float3)(0.0f), value / base, base > 0.0f) * (0.5f / GL_MOST_RATIO) + 0.5f, most);
}

// Word `index` of the 36-byte packing.
GL_INLINE uint gl_pack_word(float3 energy, float3 value, uint index) {
    float3 color = gl_max3(energy, 0.0f);
    uint exponent = gl_shared_exponent(color);
    uint3 mantissas = gl_quantize(color / as_float(exponent << 23), GL_MANTISSAS);
    if (index == 0) return mantissas.x | mantissas.y << 11 | mantissas.z << 22;
    float3 base = convert_float3(mantissas) * (1.0f / GL_MANTISSAS) * as_float(exponent << 23);
    uint3 ratios = gl_ratio(value, base, 1022.0f);
    return ratios.x | ratios.y << 10 | ratios.z << 20 | exponent >> (2 * index - 2) << 30;
}

GL_INLINE float3 gl_energy(global const uint *words) {
    uint exponent = words[1] >> 30 | words[2] >> 30 << 2 | words[3] >> 30 << 4 | words[4] >> 30 << 6;
    uint3 mantissas = (uint3)(words[0] & 2047, words[0] >> 11 & 2047, words[0] >> 22);
    return convert_float3(mantissas) * (1.0f / GL_MANTISSAS) * as_float(exponent << 23);
}

GL_INLINE float3 gl_ratios(uint word) {
    return (convert_float3((uint3)(word, word >> 10, word >> 20) & 1023) - 511.0f) * (GL_MOST_RATIO / 511.0f);
}
