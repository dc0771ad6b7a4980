// The mirror of the batches in core/src/sh, built for 9 or 16 coefficients.

#define GL_COEFFICIENTS GL_VARIANT
#define GL_SLOTS 16u
#define GL_SAMPLES 0u
#define GL_EQUIRECTANGULAR 1u

kernel void gl_fill_fibonacci(uint shape, uint count, global gl_vec3 *points) {
    uint index = get_global_id(0);
    if (index < count) points[index] = gl_store(gl_fibonacci_point(shape, index, count));
}

// One function of one direction to a thread, so that the results are written in order.
kernel void gl_basis_batch(global const gl_vec3 *restrict directions, uint count, global float *restrict results) {
    uint at = get_global_id(0);
    if (at >= count) return;
    float basis[16], chosen = 0.0f;
    gl_sh_basis(gl_load(directions[at / GL_COEFFICIENTS]), basis);
#pragma unroll
    for (uint index = 0; index < GL_COEFFICIENTS; index++) chosen = index == at % GL_COEFFICIENTS ? basis[index] : chosen;
    results[at] = chosen;
}

kernel void gl_radiance_batch(global const gl_vec3 *restrict coefficients, global const gl_vec3 *restrict directions,
                              uint count, float lowest, global gl_vec3 *restrict results) {
    uint at = get_global_id(0);
    if (at < count) results[at] = gl_store(gl_max3(gl_reconstruct(coefficients, GL_COEFFICIENTS, gl_load(directions[at])), lowest));
}

GL_INLINE float4 gl_cube_direction(uint x, uint row, uint side) {
    float step = 2.0f / (float)side, u = ((float)x + 0.5f) * step - 1.0f, v = ((float)(row % side) + 0.5f) * step - 1.0f;
    float inverse = 1.0f / sqrt(u * u + v * v + 1.0f);
    uint face = row / side;
    float3 through = face == 0 ? (float3)(1.0f, -v, -u) : face == 1 ? (float3)(-1.0f, -v, u) : face == 2 ? (float3)(u, 1.0f, v)
                   : face == 3 ? (float3)(u, -1.0f, -v) : face == 4 ? (float3)(u, -v, 1.0f) : (float3)(-u, -v, -1.0f);
    return (float4)(through * inverse, inverse * inverse * inverse * (step * step));
}

// One slot of one tile to a thread.
kernel void gl_project_slots(uint source, uint width, uint height, uint count, float scale, uint tiles,
                             global const gl_vec3 *restrict directions, global const gl_vec3 *restrict values,
                             global float *restrict slots) {
    uint tile = get_global_id(0) / GL_SLOTS, slot = get_global_id(0) % GL_SLOTS, across = (width + GL_TILE_WIDTH - 1) / GL_TILE_WIDTH;
    if (tile >= tiles) return;
    uint left = tile % across * GL_TILE_WIDTH, top = tile / across * GL_TILE_HEIGHT;
    float3 sums[GL_COEFFICIENTS];
    float basis[16], weights = 0.0f;
#pragma unroll
    for (uint index = 0; index < GL_COEFFICIENTS; index++) sums[index] = 0.0f;
    for (uint y = top; y < min(top + GL_TILE_HEIGHT, height); y++) {
        float2 polar = gl_sin_cos(((float)y + 0.5f) * (GL_PI / (float)height));
        for (uint x = left + slot; x < min(left + GL_TILE_WIDTH, width) && y * width + x < count; x += GL_SLOTS) {
            float4 sample;
            if (source == GL_EQUIRECTANGULAR) {
                float2 turn = gl_sin_cos(((float)x + 0.5f) * (GL_TAU / (float)width) - GL_PI);
                sample = (float4)(turn.y * polar.x, polar.y, turn.x * polar.x, polar.x * scale);
            } else {
                sample = source == GL_SAMPLES ? (float4)(gl_load(directions[y * width + x]), 1.0f) : gl_cube_direction(x, y, width);
            }
            float3 weighted = gl_load(values[y * width + x]) * sample.w;
            weights += sample.w;
            gl_sh_basis(sample.xyz, basis);
#pragma unroll
            for (uint index = 0; index < GL_COEFFICIENTS; index++) sums[index] += weighted * basis[index];
        }
    }
    slots += tile * GL_TILE_WORDS * GL_SLOTS + slot;
#pragma unroll
    for (uint index = 0; index < 16; index++) {
        float3 sum = index < GL_COEFFICIENTS ? sums[index % GL_COEFFICIENTS] : (float3)(0.0f);
        slots[3 * index * GL_SLOTS] = sum.x;
        slots[(3 * index + 1) * GL_SLOTS] = sum.y;
        slots[(3 * index + 2) * GL_SLOTS] = sum.z;
    }
    slots[(GL_TILE_WORDS - 1) * GL_SLOTS] = weights;
}

kernel void gl_sum_slots(global const float16 *restrict slots, uint count, global float *restrict words) {
    if (get_global_id(0) < count) words[get_global_id(0)] = gl_add_slots(slots[get_global_id(0)]);
}
