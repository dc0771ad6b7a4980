// The mirror of core/src/physics/tree.rs and broad_phase.rs. A box is a float4: the least corner,
// then the greatest. The tree has four children to a node; its levels follow each other from the
// boxes up, and the low half of each key is the id of the box in that place.

#define GL_EMPTY_BOX (float4)(FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX)

GL_INLINE bool gl_overlaps(float4 a, float4 b) { return (a.x < b.z) & (a.y < b.w) & (b.x < a.z) & (b.y < a.w); }

GL_INLINE uint gl_level_len(uint count, uint level) { return ((count - 1) >> 2 * level) + 1; }

typedef struct {
    uint level, start, index;
} gl_box_walk;

GL_INLINE gl_box_walk gl_walk_from_root(uint count) {
    gl_box_walk walk = {0, 0, 0};
    while (gl_level_len(count, walk.level) > 1) walk.start += gl_level_len(count, walk.level++);
    return walk;
}

GL_INLINE void gl_walk_on(gl_box_walk *walk, uint count) {
    for (walk->index++; walk->index % 4 == 0; walk->index /= 4) walk->start += gl_level_len(count, walk->level++);
}

// Moves to the next box that overlaps a region, from the walk's own on.
GL_INLINE bool gl_next_overlap(global const float4 *nodes, uint count, gl_box_walk *walk, float4 region) {
    while (walk->index < gl_level_len(count, walk->level)) {
        if (!gl_overlaps(nodes[walk->start + walk->index], region)) {
            gl_walk_on(walk, count);
        } else if (walk->level > 0) {
            walk->start -= gl_level_len(count, --walk->level);
            walk->index *= 4;
        } else {
            return true;
        }
    }
    return false;
}

// Notes the complement of the first bad index.
kernel void gl_check_boxes(global const float4 *boxes, uint count, global uint *status) {
    uint at = get_global_id(0);
    if (at >= count) return;
    float4 box = boxes[at];
    if (!all(box.xy >= -1e12f && box.xy <= box.zw && box.zw <= 1e12f) && !all(box == GL_EMPTY_BOX)) atomic_max(status, ~at);
}

kernel void gl_number_keys(global ulong *keys, uint count) {
    if (get_global_id(0) < count) keys[get_global_id(0)] = get_global_id(0);
}

kernel void gl_gather_boxes(global const float4 *restrict boxes, global const ulong *restrict keys, uint count,
                            global float4 *restrict nodes) {
    if (get_global_id(0) < count) nodes[get_global_id(0)] = boxes[(uint)keys[get_global_id(0)]];
}

kernel void gl_fit_level(global float4 *nodes, uint start, uint count) {
    uint node = get_global_id(0);
    if (4 * node >= count) return;
    float4 around = GL_EMPTY_BOX;
    for (uint child = 4 * node; child < min(count, 4 * node + 4); child++)
        around = (float4)(fmin(around.xy, nodes[start + child].xy), fmax(around.zw, nodes[start + child].zw));
    nodes[start + count + node] = around;
}

// Adds up how far the areas of nodes have grown, in sixteenths; or else notes them.
kernel void gl_measure_growth(global const float4 *nodes, uint start, uint count, uint notes, global float *spans,
                              global uint *status) {
    uint at = get_global_id(0);
    if (at >= count) return;
    float4 box = nodes[start + at];
    float span = fmax(box.z - box.x + (box.w - box.y), 1e-30f);
    if (notes) spans[at] = span;
    float growth = fmin(span / spans[at] * (span / spans[at]) - 1.0f, (float)count);
    if (growth > 0.2f && atomic_add(status, 0) < 16 * count) atomic_add(status, (uint)(growth * 16.0f));
}

// Keys each box by its centre along the longer side of its node at a level.
kernel void gl_key_boxes(global const float4 *nodes, uint count, uint start, uint level, global ulong *keys) {
    uint at = get_global_id(0);
    if (at >= count) return;
    float4 node = nodes[start + (at >> 2 * level)], box = nodes[at];
    uint bits = as_uint(node.z - node.x > node.w - node.y ? box.x + box.z : box.y + box.w);
    keys[at] = upsample(bits >> 31 ? ~bits : bits | 1u << 31, (uint)keys[at]);
}

// The status counts pairs, and tells whether a box has too many to rank them by counting.
kernel void gl_find_pairs(global const float4 *restrict nodes, global const ulong *restrict keys, uint count,
                          uint capacity, global ulong *found, global uint *counts, global uint *status) {
    gl_box_walk walk = {0, 0, get_global_id(0)};
    if (walk.index >= count) return;
    float4 box = nodes[walk.index];
    uint own = (uint)keys[walk.index];
    for (gl_walk_on(&walk, count); gl_next_overlap(nodes, count, &walk, box); gl_walk_on(&walk, count)) {
        uint slot = atomic_inc(status), other = (uint)keys[walk.index];
        if (slot >= capacity) return;
        found[slot] = upsample(min(own, other), max(own, other));
        if (atomic_inc(counts + min(own, other)) == 2048) atomic_or(status + 1, 1);
    }
}

// Afterwards each start has moved on to its end.
kernel void gl_group_pairs(global const ulong *found, uint count, global uint *starts, global ulong *grouped) {
    if (get_global_id(0) < count) grouped[atomic_inc(starts + (found[get_global_id(0)] >> 32))] = found[get_global_id(0)];
}

// Without `ends`, the pairs are in order already.
kernel void gl_rank_pairs(global const ulong *restrict grouped, uint count, global const uint *restrict ends,
                          global uint2 *restrict pairs) {
    uint rank = get_global_id(0);
    if (rank >= count) return;
    ulong pair = grouped[rank];
    uint first = pair >> 32;
    if (ends) {
        rank = first > 0 ? ends[first - 1] : 0;
        for (uint at = rank; at < ends[first]; at++) rank += grouped[at] < pair;
    }
    pairs[rank] = (uint2)(first, (uint)pair);
}

// With a thread for every box, one query needs no tree.
kernel void gl_find_in_region(global const float4 *nodes, global const ulong *keys, uint count, float4 region,
                              uint capacity, global ulong *found, global uint *status) {
    uint at = get_global_id(0);
    if (at >= count || nodes[at].x > nodes[at].z || !gl_overlaps(nodes[at], region)) return;
    uint slot = atomic_inc(status);
    if (slot < capacity) found[slot] = (uint)keys[at];
}

kernel void gl_narrow_keys(global const ulong *keys, uint count, global uint *ids) {
    if (get_global_id(0) < count) ids[get_global_id(0)] = (uint)keys[get_global_id(0)];
}
