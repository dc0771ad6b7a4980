// The mirror of core/src/probes: neighbours.rs and placement.rs.

// Fills `best` with squared distances above indices, in order. `ranks` should be a constant.
GL_INLINE void gl_nearest(global const uint2 *splits, global const uint *columns, uint len, float3 point, int ranks, ulong *best) {
    for (int rank = 0; rank < ranks; rank++) best[rank] = upsample(as_uint(FLT_MAX), GL_NONE);
    uint stride = len + GL_NEIGHBOURS_LEAF, depth = 1;
    uint4 stack[32];
    stack[0] = (uint4)(1, 0, len, 0);
    while (depth > 0) {
        uint4 node = stack[--depth];
        if (as_float(node.w) > as_float((uint)(best[ranks - 1] >> 32))) continue;
        while (node.z - node.y > GL_NEIGHBOURS_LEAF) {
            uint2 split = splits[node.x];
            float across = (split.y == 0 ? point.x : split.y == 1 ? point.y : point.z) - as_float(split.x);
            uint middle = node.y + (node.z - node.y) / 2, least = as_uint(across * across);
            uint4 before = (uint4)(2 * node.x, node.y, middle, least), after = (uint4)(2 * node.x + 1, middle, node.z, least);
            stack[depth++] = across < 0.0f ? after : before;
            node = across < 0.0f ? before : after;
        }
        for (uint at = node.y; at < node.z; at++) {
            float3 offset = as_float3((uint3)(columns[at], columns[stride + at], columns[2 * stride + at])) - point;
            ulong key = upsample(as_uint(gl_dot(offset, offset)), columns[3 * stride + at]);
            if (key >= best[ranks - 1]) continue;
            for (int rank = 0; rank < ranks; rank++) {
                ulong later = max(key, best[rank]);
                best[rank] = min(key, best[rank]);
                key = later;
            }
        }
    }
}

kernel void gl_find_cells(global const uint2 *restrict splits, global const uint *restrict columns, uint len,
                          global const gl_vec3 *restrict points, uint count, global uint *restrict cells) {
    uint index = get_global_id(0);
    if (index >= count) return;
    ulong best;
    gl_nearest(splits, columns, len, gl_load(points[index]), 1, &best);
    cells[index] = (uint)best;
}

kernel void gl_bind(GL_TREE_PARAMETERS(tree), global const uint2 *restrict splits, global const uint *restrict columns, uint len,
                    global const gl_vec3 *restrict probes, global const gl_vec3 *restrict points, uint count, global uint *restrict bindings) {
    size_t index = get_global_id(0), seen = 0;
    if (index >= count) return;
    gl_tree tree = GL_TREE(tree);
    float3 point = gl_load(points[index]);
    ulong best[GL_CANDIDATES];
    gl_nearest(splits, columns, len, point, GL_CANDIDATES, best);
    for (int rank = 0; rank < GL_CANDIDATES && seen < 4 && (uint)best[rank] < len; rank++) {
        gl_ray ray = gl_ray_from(point, gl_load(probes[(uint)best[rank]]) - point);
        if (gl_trace(tree, true, GL_ANY, ray, 1.0f).primitive == GL_NONE) bindings[4 * index + seen++] = (uint)best[rank];
    }
    while (seen < 4) bindings[4 * index + seen++] = GL_NONE;
}
