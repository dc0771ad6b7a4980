// The mirror of core/src/sh/basis.rs, and of reconstruction. It needs math.cl.

#ifndef GL_SH_CL
#define GL_SH_CL

GL_INLINE void gl_sh_basis(float3 d, float basis[16]) {
    float x = d.x, y = d.y, z = d.z, xx = x * x, yy = y * y, zz = z * z, xy = x * y;
    basis[0] = 0.2820948f;
    basis[1] = y * 0.48860252f;
    basis[2] = z * 0.48860252f;
    basis[3] = x * 0.48860252f;
    basis[4] = xy * 1.0925485f;
    basis[5] = y * z * 1.0925485f;
    basis[6] = zz * 0.9461747f - 0.31539157f;
    basis[7] = x * z * 1.0925485f;
    basis[8] = (xx - yy) * 0.54627424f;
    basis[9] = (xx * 3.0f - yy) * y * 0.5900436f;
    basis[10] = xy * z * 2.8906114f;
    basis[11] = (zz * 2.285229f - 0.4570458f) * y;
    basis[12] = (zz * 1.8658817f - 1.119529f) * z;
    basis[13] = (zz * 2.285229f - 0.4570458f) * x;
    basis[14] = (xx - yy) * z * 1.4453057f;
    basis[15] = (xx - yy * 3.0f) * x * 0.5900436f;
}

// `count` is 9 or 16, and should be a constant.
GL_INLINE float3 gl_reconstruct(global const gl_vec3 *coefficients, int count, float3 direction) {
    float basis[16];
    gl_sh_basis(direction, basis);
    float3 sum = 0.0f;
#pragma unroll
    for (int index = 0; index < count; index++) sum += gl_load(coefficients[index]) * basis[index];
    return sum;
}

// Adds sixteen partial sums in the fixed order of every projection.
GL_INLINE float gl_add_slots(float16 slots) {
    float8 eight = slots.lo + slots.hi;
    float4 four = eight.lo + eight.hi;
    float2 two = four.lo + four.hi;
    return two.x + two.y;
}

#endif
