// Traversal, one ray to a thread. Box tests only prune, within margins, so they may round freely.
//
// A node is four float4: the left child's low and high X and Y, the right child's, both
// children's low and high Z, and the two links.

#define GL_CLOSEST 0
#define GL_ANY 1
#define GL_LAYER 2

// Up to this many primitives, testing them all beats walking the tree.
#define GL_TINY_TREE 8u

typedef struct {
    global const float4 *nodes, *spheres, *corners;
    uint sphere_count, count;
} gl_tree;

typedef struct {
    uint spheres, all;
} gl_counts;

#define GL_TREE_PARAMETERS(name)                                                                  \
    global const float4 *restrict name##_nodes, global const float4 *restrict name##_spheres,    \
        global const float4 *restrict name##_corners, gl_counts name##_counts
#define GL_TREE(name)                                                                             \
    {name##_nodes, name##_spheres, name##_corners, name##_counts.spheres, name##_counts.all}

typedef struct {
    float3 inverse, low_offset, high_offset;
    float t_min;
    uint link, depth;
} gl_walk;

GL_INLINE gl_walk gl_start_walk(gl_ray ray, float3 inverse) {
    float margin = gl_max_element(fabs(ray.origin)) * GL_BOX_MARGIN;
    gl_walk walk = {inverse, -(ray.origin + margin) * inverse, -(ray.origin - margin) * inverse,
                    ray.t_min, 0, 0};
    return walk;
}

// Where the ray enters a box, in x, and leaves it, in y.
GL_INLINE float2 gl_cross_box(const gl_walk *walk, float4 xy, float2 z, float t_max) {
    float3 low = mad((float3)(xy.x, xy.z, z.x), walk->inverse, walk->low_offset);
    float3 high = mad((float3)(xy.y, xy.w, z.y), walk->inverse, walk->high_offset);
    float3 entry = fmin(low, high), leave = fmax(low, high);
    return (float2)(fmax(fmax(entry.x, entry.y), fmax(entry.z, walk->t_min)),
                    fmin(fmin(leave.x, leave.y), fmin(leave.z, t_max)));
}

GL_INLINE uint gl_pop(gl_walk *walk, const uint *stack) {
    return walk->depth > 0 ? stack[--walk->depth] : GL_NONE;
}

// The id of the next primitive whose box the ray crosses by t_max, or GL_NONE.
GL_INLINE uint gl_next_primitive(gl_tree tree, gl_walk *walk, uint *stack, float t_max) {
    uint link = walk->link;
    while (link < GL_LEAF) {
        global const float4 *node = tree.nodes + 4 * link;
        float4 z = node[2];
        uint2 links = *(global const uint2 *)(node + 3);
        float2 left = gl_cross_box(walk, node[0], z.xy, t_max);
        float2 right = gl_cross_box(walk, node[1], z.zw, t_max);
        bool in_left = left.x <= left.y, in_right = right.x <= right.y;
        bool right_first = in_right & (!in_left | (right.x < left.x));
        link = right_first ? links.y : links.x;
        if (in_left & in_right) stack[walk->depth++] = right_first ? links.x : links.y;
        if (!(in_left | in_right)) link = gl_pop(walk, stack);
    }
    walk->link = gl_pop(walk, stack);
    return link == GL_NONE ? GL_NONE : link - GL_LEAF;
}

// Without a hit, the result's t is t_max. A constant `triangles` of false drops their code.
GL_INLINE gl_hit gl_trace(gl_tree tree, bool triangles, int query, gl_ray ray, float t_max) {
    gl_hit best = gl_no_hit(t_max);
    if (!gl_valid(ray, t_max)) return best;
    float inverse_length2 = 1.0f / gl_dot(ray.direction, ray.direction);
    float lowest = query == GL_LAYER ? 0.0f : ray.t_min;
    if (tree.count <= GL_TINY_TREE && (!triangles || tree.count == tree.sphere_count)) {
        for (uint id = 0; id < tree.count; id++)
            gl_offer_sphere(&best, ray, inverse_length2, lowest, tree.spheres[id], id);
        return best;
    }

    float3 direction = gl_invertible_direction(ray.direction);
    float3 inverse = 1.0f / direction;
    gl_triangle_ray sheared = gl_triangle_ray_of(ray, inverse);
    gl_walk walk = gl_start_walk(ray, inverse);
    if (tree.count == 1) walk.link = GL_LEAF;
    uint stack[GL_MAX_DEPTH];
    for (uint id; (id = gl_next_primitive(tree, &walk, stack, best.t)) != GL_NONE;) {
        if (!triangles || id < tree.sphere_count) {
            gl_offer_sphere(&best, ray, inverse_length2, lowest, tree.spheres[id], id);
        } else {
            global const float4 *corners = tree.corners + 3 * (id - tree.sphere_count);
            gl_offer_triangle(&best, ray, sheared, corners[0].xyz, corners[1].xyz, corners[2].xyz, id);
        }
        if (query == GL_ANY && best.primitive != GL_NONE) break;
    }
    return best;
}
