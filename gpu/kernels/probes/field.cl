// The mirror of core/src/probes: field.rs and lighting.rs.
//
// A step marks probes and lists the marked ones. Then a fixed number of groups works through each
// list, one direction of one probe to a thread, so a step with little to do costs little.

typedef struct {
    gl_sky_light sky;
    gl_vec3 drift;
    float threshold;
    uint occlusion_turn, occlusion_period, traces_changed;
} gl_probe_step;

GL_INLINE bool gl_is_due(const gl_probe_step *step, uint index, uint4 open, float3 drift, global const uint *packed) {
    float threshold = step->threshold * (1.0f - (float)(index * 0x9e3779b9u >> 24) * (0.25f / 256.0f));
    uint4 counts = popcount(open);
    float3 seen = drift * ((float)(counts.x + counts.y + counts.z + counts.w) * (1.0f / GL_DIRECTIONS));
    return step->threshold < 0.0f || any(seen > gl_energy(packed) * threshold);
}

// An entry of the list is a probe's index and these flags. The list follows two counts: steps take
// them in turn, and each clears the next one's.
#define GL_DUE (1u << 31)
#define GL_TRACED (1u << 30)

kernel void gl_mark_probes(gl_probe_step step, uint count, uint parity, global const uint4 *restrict open,
                           global gl_vec3 *restrict drifts, global const uint *restrict packed,
                           global uint *restrict updated, global uint *list) {
    uint index = get_global_id(0);
    if (index >= count) return;
    if (index == 0) list[1 - parity] = 0;
    if (index % 32 == 0) updated[index / 32] = 0;
    float3 drift = gl_load(drifts[index]) + gl_load(step.drift);
    drifts[index] = gl_store(drift);
    bool due = gl_is_due(&step, index, open[index], drift, packed + 9 * index);
    bool traced = index % step.occlusion_period == step.occlusion_turn || (due && step.traces_changed);
    if (due || traced) list[2 + atomic_inc(list + parity)] = index | (due ? GL_DUE : 0) | (traced ? GL_TRACED : 0);
}

kernel void gl_trace_probes(GL_TREE_PARAMETERS(tree), uint parity, global const gl_vec3 *restrict positions,
                            global uint *open, global const uint *restrict list, global uint *updated) {
    gl_tree tree = GL_TREE(tree);
    for (size_t item = get_global_id(0); item < (size_t)list[parity] * GL_DIRECTIONS; item += get_global_size(0)) {
        // Neighbouring threads look the same way from different probes, so their walks are about as long.
        uint flags = list[2 + (uint)item % list[parity]], index = flags % GL_TRACED, direction = (uint)item / list[parity], bit = 1u << direction % 32;
        if (!(flags & GL_TRACED)) continue;
        gl_ray ray = gl_ray_from(gl_load(positions[index]), gl_fibonacci_point(GL_SPHERE, direction, GL_DIRECTIONS));
        bool is_open = gl_trace(tree, true, GL_ANY, ray, INFINITY).primitive == GL_NONE;
        global uint *word = open + 4 * index + direction / 32;
        bool was_open = (is_open ? atomic_or(word, bit) : atomic_and(word, ~bit)) & bit;
        if (was_open != is_open && !(flags & GL_DUE)) atomic_or(updated + index / 32, 1u << index % 32);
    }
}

// Sixteen threads to a probe: one for each slot of the sum.
kernel void gl_gather_light(gl_probe_step step, uint parity, global const gl_vec3 *restrict positions,
                            global const uint *restrict open, global const uint *restrict list,
                            global gl_vec3 *restrict drifts, global uint *restrict packed, global uint *updated) {
    local float slots[GL_GROUP / 16][27][16 + 1];
    local gl_vec3 directions[GL_DIRECTIONS], clear[GL_DIRECTIONS];
    uint thread = get_local_id(0), slot = thread % 16, team = thread / 16, teams = get_local_size(0) / 16, count = list[parity];
    for (uint at = thread; at < GL_DIRECTIONS && get_group_id(0) * teams < count; at += get_local_size(0)) {
        directions[at] = gl_store(gl_fibonacci_point(GL_SPHERE, at, GL_DIRECTIONS));
        clear[at] = gl_store(gl_clear_sky(&step.sky, gl_load(directions[at])));
    }
    for (uint first = get_group_id(0) * teams; first < count; first += get_num_groups(0) * teams) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint entry = first + team < count ? list[2 + first + team] : 0, index = entry % GL_TRACED;
        // Tracing has marked the probes whose occlusion changed.
        if (entry & GL_TRACED && atomic_or(updated + index / 32, 0) >> index % 32 & 1) entry |= GL_DUE;
        float3 sums[9], position = gl_load(positions[index]);
        float basis[16];
#pragma unroll
        for (uint each = 0; each < 9; each++) sums[each] = 0.0f;
        for (uint at = slot; at < GL_DIRECTIONS && entry & GL_DUE; at += 16) {
            if (!(open[4 * index + at / 32] >> at % 32 & 1)) continue;
            float3 direction = gl_load(directions[at]);
            float3 weighted = gl_under_clouds(&step.sky, position, direction, gl_load(clear[at])) * (4.0f * GL_PI / GL_DIRECTIONS);
            gl_sh_basis(direction, basis);
#pragma unroll
            for (uint each = 0; each < 9; each++) sums[each] += weighted * basis[each];
        }
#pragma unroll
        for (uint each = 0; each < 9; each++) {
            slots[team][3 * each][slot] = sums[each].x;
            slots[team][3 * each + 1][slot] = sums[each].y;
            slots[team][3 * each + 2][slot] = sums[each].z;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (slot < 9 && entry & GL_DUE) {
#define GL_TOTAL(word) gl_add_slots(vload16(0, slots[team][word]))
            float3 value = (float3)(GL_TOTAL(3 * slot), GL_TOTAL(3 * slot + 1), GL_TOTAL(3 * slot + 2));
            packed[9 * index + slot] = gl_pack_word((float3)(GL_TOTAL(0), GL_TOTAL(1), GL_TOTAL(2)), value, slot);
        }
        if (slot == 9 && entry & GL_DUE) {
            drifts[index] = gl_store(0.0f);
            atomic_or(updated + index / 32, 1u << index % 32);
        }
    }
}

typedef struct {
    gl_sky_light sky;
    gl_vec3 full_sky;
    float lift;
    uint sharing_bits;
} gl_receiver_light;

GL_INLINE float3 gl_upward_light(global const uint *words) {
    return gl_energy(words) * (gl_ratios(words[1]) * 0.325735f - gl_ratios(words[6]) * 0.07884789f - gl_ratios(words[8]) * 0.13656856f + 0.2820948f);
}

kernel void gl_light_receivers(GL_TREE_PARAMETERS(tree), gl_receiver_light light, uint probes,
                               global const gl_vec3 *restrict positions, global const uint *restrict packed, uint count,
                               global const float4 *restrict instances, global const uchar *restrict levels,
                               global const uint *restrict bindings, global uint *restrict lights) {
    uint index = get_global_id(0);
    if (index >= count || (levels && levels[index] == GL_CULLED)) return;
    float4 place = instances[2 * index];
    float3 point = (float3)(place.x, place.y + place.w * light.lift, place.z), sum = 0.0f;
    float total = 0.0f;
    for (uint slot = 0; slot < 4; slot++) {
        uint probe = bindings[4 * (index >> light.sharing_bits) + slot];
        if (probe >= probes) continue;
        float3 offset = gl_load(positions[probe]) - point;
        float weight = 1.0f / (gl_dot(offset, offset) + 1e-6f);
        sum += gl_upward_light(packed + 9 * probe) * weight;
        total += weight;
    }
    float3 sky = sum * (1.0f / gl_max(total, 1e-30f)) * (1.0f / gl_load(light.full_sky));
    gl_tree tree = GL_TREE(tree);
    gl_ray ray = gl_ray_from(point, (gl_from_bytes(gl_mix(index)) - 0.5f) * 0.04f + gl_load(light.sky.sun_direction));
    bool sunlit = gl_trace(tree, true, GL_ANY, ray, INFINITY).primitive == GL_NONE;
    lights[index] = gl_pack_bytes(sky, sunlit ? gl_cloud_shadow(&light.sky, point) : 0.0f);
}
