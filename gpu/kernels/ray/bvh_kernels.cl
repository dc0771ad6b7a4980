// Fitting a tree, and batches of queries.

kernel void gl_link_nodes(global const uint2 *links, uint count, global uint4 *nodes) {
    uint node = get_global_id(0);
    if (node < count) nodes[4 * node + 3] = (uint4)(links[node], 0, 0);
}

kernel void gl_gather_corners(global const gl_vec3 *positions, global const uint *triangles,
                              uint count, global float4 *corners) {
    uint triangle = get_global_id(0);
    if (triangle >= count) return;
    for (uint corner = 3 * triangle; corner < 3 * triangle + 3; corner++)
        corners[corner] = (float4)(gl_load(positions[triangles[corner]]), 0.0f);
}

GL_INLINE void gl_child_box(gl_tree tree, uint link, float3 *low, float3 *high) {
    if (link < GL_LEAF) {
        float4 left = tree.nodes[4 * link], right = tree.nodes[4 * link + 1], z = tree.nodes[4 * link + 2];
        *low = fmin((float3)(left.xz, z.x), (float3)(right.xz, z.z));
        *high = fmax((float3)(left.yw, z.y), (float3)(right.yw, z.w));
        return;
    }
    uint id = link - GL_LEAF;
    if (id < tree.sphere_count) {
        float4 sphere = tree.spheres[id];
        *low = sphere.xyz - sphere.w;
        *high = sphere.xyz + sphere.w;
    } else {
        global const float4 *corners = tree.corners + 3 * (id - tree.sphere_count);
        *low = fmin(fmin(corners[0].xyz, corners[1].xyz), corners[2].xyz);
        *high = fmax(fmax(corners[0].xyz, corners[1].xyz), corners[2].xyz);
    }
    float margin = gl_max_element(fmax(*high, -*low)) * GL_BOX_MARGIN;
    *low -= margin;
    *high += margin;
}

// Fits one level, whose children are fitted already.
kernel void gl_fit_level(global float4 *nodes, global const float4 *spheres,
                         global const float4 *corners, gl_counts counts, uint first, uint count) {
    if (get_global_id(0) >= count) return;
    gl_tree tree = {nodes, spheres, corners, counts.spheres, counts.all};
    global float4 *node = nodes + 4 * (first + get_global_id(0));
    uint2 links = *(global const uint2 *)(node + 3);
    float3 left_low, left_high, right_low, right_high;
    gl_child_box(tree, links.x, &left_low, &left_high);
    gl_child_box(tree, links.y, &right_low, &right_high);
    node[0] = (float4)(left_low.x, left_high.x, left_low.y, left_high.y);
    node[1] = (float4)(right_low.x, right_high.x, right_low.y, right_high.y);
    node[2] = (float4)(left_low.z, left_high.z, right_low.z, right_high.z);
}

GL_INLINE uint4 gl_closest_result(gl_hit hit) {
    float t = hit.primitive == GL_NONE ? INFINITY : hit.t;
    return (uint4)(as_uint(t), hit.primitive, as_uint(hit.u), as_uint(hit.v));
}

GL_INLINE uchar gl_any_result(gl_hit hit) { return hit.primitive != GL_NONE; }

#define GL_BATCH(name, triangles, query, Result, to_result)                                       \
    kernel void name(GL_TREE_PARAMETERS(tree), global const float4 *restrict rays, uint count,    \
                     global Result *restrict results) {                                           \
        size_t index = get_global_id(0);                                                          \
        if (index >= count) return;                                                               \
        gl_tree tree = GL_TREE(tree);                                                             \
        float4 start = rays[2 * index], along = rays[2 * index + 1];                              \
        gl_ray ray = {start.xyz, along.xyz, start.w, GL_NONE};                                    \
        results[index] = to_result(gl_trace(tree, triangles, query, ray, along.w));               \
    }

GL_BATCH(gl_closest_sphere_batch, false, GL_CLOSEST, uint4, gl_closest_result)
GL_BATCH(gl_closest_batch, true, GL_CLOSEST, uint4, gl_closest_result)
GL_BATCH(gl_any_sphere_batch, false, GL_ANY, uchar, gl_any_result)
GL_BATCH(gl_any_batch, true, GL_ANY, uchar, gl_any_result)
