// The mirror of core/src/sh: transform.rs and window.rs, built for 9 or 16 coefficients.

#define GL_COEFFICIENTS GL_VARIANT

typedef struct {
    float columns[16][16], added[3][16];
} gl_transform;

// One channel of one set to a thread.
kernel void gl_transform_sets(constant gl_transform *transform, uint count, global float *sets) {
    size_t item = get_global_id(0), channel = item % 3;
    if (item / 3 >= count) return;
    sets += item / 3 * 3 * GL_COEFFICIENTS + channel;
    float values[GL_COEFFICIENTS];
#pragma unroll
    for (int from = 0; from < GL_COEFFICIENTS; from++) values[from] = sets[3 * from];
#pragma unroll
    for (int to = 0; to < GL_COEFFICIENTS; to++) {
        float sum = 0.0f;
#pragma unroll
        for (int from = 0; from < GL_COEFFICIENTS; from++) sum += values[from] * transform->columns[from][to];
        sets[3 * to] = sum + (channel == 0 ? transform->added[0][to] : channel == 1 ? transform->added[1][to] : transform->added[2][to]);
    }
}

GL_INLINE int gl_band(int index) { return (index >= 1) + (index >= 4) + (index >= 9); }

GL_INLINE float3 gl_dip(const float3 *sh) {
    float3 energies[4] = {0.0f, 0.0f, 0.0f, 0.0f}, sum = 0.0f;
#pragma unroll
    for (int index = 1; index < GL_COEFFICIENTS; index++) energies[gl_band(index)] += sh[index] * sh[index];
#pragma unroll
    for (int l = 1; l < 4; l++) sum += sqrt(energies[l] * (float)(2 * l + 1) / (4.0f * GL_PI)) * (float)(l * l);
    return sum * (0.5f * 0.032f * 0.032f);
}

GL_INLINE float gl_blur(float keep, int index) {
    float cube = keep * keep * keep;
    return index < 1 ? 1.0f : index < 4 ? keep : index < 9 ? cube : cube * cube;
}

// A group for each set. Round 0 tries the light as it is, and the others halve the range of blurs.
kernel void gl_dering_sets(global gl_vec3 *sets) {
    local uint rings[GL_HALVINGS + 1];
    sets += get_group_id(0) * GL_COEFFICIENTS;
    bool is_open = true;
    for (int index = 0; index < GL_COEFFICIENTS; index++) is_open &= all(fabs(gl_load(sets[index])) <= 1e30f);
    for (uint round = get_local_id(0); round <= GL_HALVINGS; round += get_local_size(0)) rings[round] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    float safe = 0.0f, ringing = 1.0f;
    for (uint round = 0; round <= GL_HALVINGS; round++) {
        float keep = round == 0 ? 1.0f : 0.5f * (safe + ringing), basis[16];
        float3 sh[GL_COEFFICIENTS];
#pragma unroll
        for (int index = 0; index < GL_COEFFICIENTS; index++) sh[index] = gl_load(sets[index]) * gl_blur(keep, index);
        float3 margin = round == 0 ? sh[0] * 1e-6f : -gl_dip(sh);
        bool fits = true;
        for (uint probe = get_local_id(0); probe < GL_DERING_PROBES && is_open && fits; probe += get_local_size(0)) {
            gl_sh_basis(gl_fibonacci_point(GL_SPHERE, probe, GL_DERING_PROBES), basis);
            float3 radiance = 0.0f;
#pragma unroll
            for (int index = 0; index < GL_COEFFICIENTS; index++) radiance += sh[index] * basis[index];
            fits = all((radiance + margin >= 0.0f) | (sh[0] <= 0.0f));
        }
        if (!fits) atomic_or(rings + round, 1);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (round == 0) is_open = rings[0];
        else if (rings[round]) ringing = keep;
        else safe = keep;
    }
    for (uint index = get_local_id(0); index < GL_COEFFICIENTS && is_open; index += get_local_size(0))
        sets[index] = gl_store(gl_load(sets[index]) * gl_blur(safe, index));
}
