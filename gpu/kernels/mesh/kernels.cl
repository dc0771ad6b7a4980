// The mirror of core/src/mesh/transform.rs, skin.rs and lod.rs.

typedef struct {
    gl_vec3 x, y, z;
} gl_matrix;

typedef struct {
    gl_matrix matrix;
    gl_vec3 translation;
} gl_affine;

GL_INLINE float3 gl_times(float3 x, float3 y, float3 z, float3 v) { return x * v.x + y * v.y + z * v.z; }

GL_INLINE float3 gl_unit_or_zero(float3 v) {
    float length2 = gl_dot(v, v);
    return v * (length2 > 0.0f ? 1.0f / sqrt(length2) : 0.0f);
}

kernel void gl_transform_vertices(gl_affine transform, gl_matrix n, global const gl_vec3 *restrict positions,
                                  global const gl_vec3 *restrict normals, uint count,
                                  global gl_vec3 *restrict new_positions, global gl_vec3 *restrict new_normals) {
    uint at = get_global_id(0);
    if (at >= count) return;
    gl_matrix m = transform.matrix;
    new_positions[at] = gl_store(gl_times(gl_load(m.x), gl_load(m.y), gl_load(m.z), gl_load(positions[at])) + gl_load(transform.translation));
    if (normals) new_normals[at] = gl_store(gl_unit_or_zero(gl_times(gl_load(n.x), gl_load(n.y), gl_load(n.z), gl_load(normals[at]))));
}

// An influence is three uint2: the joints, then the weights.
GL_INLINE float16 gl_blend_joints(global const float16 *palette, global const uint2 *influence) {
    uint2 joints = influence[0];
    float2 first = as_float2(influence[1]), second = as_float2(influence[2]);
    return (palette[joints.x & 0xffff] * first.x + palette[joints.x >> 16] * first.y)
         + (palette[joints.y & 0xffff] * second.x + palette[joints.y >> 16] * second.y);
}

kernel void gl_skin(global const uint2 *restrict influences, uint sets, global const float16 *restrict palette,
                    global const gl_vec3 *restrict positions, global const gl_vec3 *restrict normals,
                    uint count, global gl_vec3 *restrict new_positions, global gl_vec3 *restrict new_normals) {
    uint at = get_global_id(0);
    if (at >= count) return;
    float3 position = gl_load(positions[at]), normal = normals ? gl_load(normals[at]) : (float3)(0.0f);
    influences += (size_t)at * sets * 3;
    float16 m = gl_blend_joints(palette, influences);
    for (uint set = 1; set < sets; set++) m += gl_blend_joints(palette, influences + 3 * set);
    new_positions[at] = gl_store((gl_times(m.s012, m.s456, m.s89a, position) + m.scde) * (1.0f / m.sf));
    if (normals) new_normals[at] = gl_store(gl_unit_or_zero(gl_times(m.s012, m.s456, m.s89a, normal)));
}

typedef struct {
    float planes[6][4];
    gl_vec3 eye;
    float radius, starts[GL_MAX_LEVELS];
    uint levels[GL_MAX_LEVELS], count;
    float hysteresis;
} gl_culling;

GL_INLINE uint gl_choose_level(const gl_culling *lod, float distance, uint previous) {
    uint chosen = lod->levels[0];
    bool kept = false;
#pragma unroll
    for (uint rank = 0; rank < GL_MAX_LEVELS; rank++) {
        float start = lod->starts[rank], end = rank + 1 < GL_MAX_LEVELS ? lod->starts[(rank + 1) % GL_MAX_LEVELS] : INFINITY;
        if (rank < lod->count && distance >= start) chosen = lod->levels[rank];
        kept |= (rank < lod->count) & (previous == lod->levels[rank]) & (distance >= start * (1.0f - lod->hysteresis))
              & (distance < end * (1.0f + lod->hysteresis));
    }
    return kept ? previous : chosen;
}

kernel void gl_choose_levels(gl_culling culling, global const float4 *restrict instances, uint count,
                             global uchar *restrict levels) {
    uint at = get_global_id(0);
    if (at >= count) return;
    float4 place = instances[2 * at];
    float3 offset = place.xyz - gl_load(culling.eye);
    uint level = gl_choose_level(&culling, sqrt(gl_dot(offset, offset)), levels[at]);
#pragma unroll
    for (int side = 0; side < 6; side++) {
        float3 normal = (float3)(culling.planes[side][0], culling.planes[side][1], culling.planes[side][2]);
        if (!(gl_dot(place.xyz, normal) + culling.planes[side][3] >= -(place.w * culling.radius))) level = GL_CULLED;
    }
    levels[at] = level;
}
