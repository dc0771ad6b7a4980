// The mirror of core/src/path: grid.rs, open.rs, expand.rs and search.rs. A thread runs a whole
// search, in memory of its own.

#define GL_BUCKET (GL_STRAIGHT / 4)
#define GL_END 0u
#define GL_CLOSED (~0u)

typedef struct {
    ulong length;
    uint stamp, parent, next, previous;
} gl_node;

typedef struct {
    global const uchar *costs;
    global const ulong *stops;
    global gl_node *nodes;
    global uint *heads;
    int2 sides, goal;
    uint buckets, stamp;
    bool eight;
    ulong best, bucket, last_bucket;
} gl_open;

GL_INLINE int2 gl_axis(int axis) { return (axis < 2 ? (int2)(1, 0) : (int2)(0, 1)) * (1 - 2 * (axis & 1)); }
GL_INLINE int2 gl_corner(int corner) { return (int2)(1 - 2 * (corner & 1), 1 - (corner & 2)); }
GL_INLINE int2 gl_signs(int2 v) { return (v < 0) - (v > 0); }
GL_INLINE uint gl_pack(int2 place) { return place.y << 16 | place.x; }
GL_INLINE int2 gl_unpack(uint packed) { return (int2)(packed & 0xffff, packed >> 16); }
GL_INLINE uint gl_index(const gl_open *open, int2 place) { return place.y * open->sides.x + place.x; }
GL_INLINE bool gl_is_free(const gl_open *open, int2 place) { return open->costs[gl_index(open, place)] != 0; }
GL_INLINE global gl_node *gl_node_at(const gl_open *open, uint packed) { return open->nodes + gl_index(open, gl_unpack(packed)); }
GL_INLINE global uint *gl_head(const gl_open *open, ulong bucket) { return open->heads + ((uint)bucket & (open->buckets - 1)); }

GL_INLINE int gl_run_length(const gl_open *open, int2 place, int axis) {
    uint cells = open->sides.x * open->sides.y, forward = axis < 2 ? gl_index(open, place) : place.x * open->sides.y + place.y;
    uint from = axis * cells + (axis % 2 == 0 ? forward : cells - 1 - forward), word = from / 64;
    ulong bits = open->stops[word] & (~1ul << from % 64);
    while (bits == 0) bits = open->stops[++word];
    return word * 64 + (uint)popcount(~bits & (bits - 1)) - from;
}

GL_INLINE ulong gl_estimate(const gl_open *open, int2 place) {
    uint2 apart = abs(open->goal - place);
    return (ulong)max(apart.x, apart.y) * GL_STRAIGHT + (ulong)min(apart.x, apart.y) * (open->eight ? GL_DIAGONAL - GL_STRAIGHT : GL_STRAIGHT);
}

GL_INLINE void gl_unlink(const gl_open *open, uint previous, uint next, ulong bucket) {
    *(previous == GL_END ? gl_head(open, bucket) : &gl_node_at(open, previous)->next) = next;
    gl_node_at(open, next)->previous = previous;
}

static void gl_offer(gl_open *open, int2 place, ulong length, uint parent) {
    global gl_node *node = open->nodes + gl_index(open, place);
    gl_node old = *node;
    ulong estimate = gl_estimate(open, place), bucket = (length + estimate) / GL_BUCKET;
    if (length + estimate >= open->best || (old.stamp == open->stamp && old.length <= length)) return;
    if (old.stamp == open->stamp && old.previous != GL_CLOSED) gl_unlink(open, old.previous, old.next, (old.length + estimate) / GL_BUCKET);
    gl_node made = {length, open->stamp, parent, *gl_head(open, bucket), GL_END};
    *gl_head(open, bucket) = gl_node_at(open, made.next)->previous = gl_pack(place);
    *node = made;
    open->last_bucket = max(open->last_bucket, bucket);
    if (all(place == open->goal)) open->best = length;
}

GL_INLINE uint gl_take(gl_open *open) {
    while (open->bucket <= open->last_bucket) {
        uint first = *gl_head(open, open->bucket);
        if (first == GL_END || open->bucket * GL_BUCKET >= open->best) {
            *gl_head(open, open->bucket++) = GL_END;
            continue;
        }
        global gl_node *node = gl_node_at(open, first);
        gl_unlink(open, GL_END, node->next, open->bucket);
        node->previous = GL_CLOSED;
        if (node->length + gl_estimate(open, gl_unpack(first)) < open->best) return first;
    }
    return GL_END;
}

GL_INLINE bool gl_can_step(const gl_open *open, int2 place, int2 step) {
    return gl_is_free(open, place + step) & gl_is_free(open, place + (int2)(0, step.y)) & gl_is_free(open, place + (int2)(step.x, 0));
}

GL_INLINE void gl_offer_neighbours(gl_open *open, int2 place, ulong length) {
    for (int each = 0; each < (open->eight ? 8 : 4); each++) {
        int2 step = each < 4 ? gl_axis(each) : gl_corner(each);
        ulong unit = each < 4 ? GL_STRAIGHT : GL_DIAGONAL;
        if (gl_can_step(open, place, step))
            gl_offer(open, place + step, length + unit * open->costs[gl_index(open, place + step)], gl_pack(place));
    }
}

static void gl_run(gl_open *open, int2 place, int axis, ulong length, uint parent) {
    int2 along = gl_axis(axis), ahead = open->goal - place;
    int steps = gl_run_length(open, place, axis), to_goal = along.x * ahead.x + along.y * ahead.y;
    if (along.x * ahead.y == along.y * ahead.x && to_goal >= 1 && to_goal < steps) steps = to_goal;
    if (gl_is_free(open, place + along * steps)) gl_offer(open, place + along * steps, length + (ulong)steps * GL_STRAIGHT, parent);
}

GL_INLINE void gl_branch(gl_open *open, int2 place, int2 step, ulong length, uint parent) {
    gl_run(open, place, open->eight && step.x < 0, length, parent);
    gl_run(open, place, open->eight ? 2 + (step.y < 0) : 1, length, parent);
}

static void gl_sweep(gl_open *open, int2 place, int2 step, ulong length) {
    uint parent = gl_pack(place);
    while (gl_can_step(open, place, step)) {
        place += step;
        length += open->eight ? GL_DIAGONAL : GL_STRAIGHT;
        ulong total = length + gl_estimate(open, place);
        if (all(place == open->goal) || total >= open->best || total > open->bucket * GL_BUCKET + 6ul * GL_STRAIGHT) {
            gl_offer(open, place, length, parent);
            return;
        }
        gl_branch(open, place, step, length, parent);
    }
}

GL_INLINE void gl_offer_jump_points(gl_open *open, int2 place, ulong length, uint parent) {
    int2 came = place - gl_unpack(parent);
    int sideways = (int)abs(came.x) - (open->eight ? (int)abs(came.y) : 0), ways = open->eight ? 4 : 2;
    uint here = gl_pack(place);
    if (here == parent) {
        for (int axis = 0; axis < ways; axis++) gl_run(open, place, axis, length, here);
        for (int each = 0; each < ways; each++) gl_sweep(open, place, open->eight ? gl_corner(each) : gl_axis(2 + each), length);
    } else if (sideways == 0) {
        gl_branch(open, place, gl_signs(came), length, here);
        gl_sweep(open, place, gl_signs(came), length);
    } else {
        int axis = sideways > 0 ? came.x < 0 : 2 + (came.y < 0), across = sideways > 0 ? 2 : 0;
        gl_run(open, place, axis, length, here);
        for (int side = across; side < across + 2; side++) {
            if (!gl_is_free(open, place + gl_axis(side)) || gl_is_free(open, place + gl_axis(side) - gl_axis(axis))) continue;
            if (open->eight) gl_run(open, place, side, length, here);
            gl_sweep(open, place, gl_axis(side) + (open->eight ? gl_axis(axis) : (int2)(0)), length);
        }
    }
}

// Counts the cells of the path, and writes them before `end` unless that is null.
GL_INLINE ulong gl_cells(const gl_open *open, global int2 *end) {
    ulong count = 1;
    if (end) *--end = open->goal - 1;
    for (int2 place = open->goal;;) {
        int2 parent = gl_unpack(open->nodes[gl_index(open, place)].parent), offset = place - parent, reach = as_int2(abs(offset));
        int steps = open->eight ? max(reach.x, reach.y) : reach.x + reach.y;
        if (steps == 0) return count;
        int2 lag = (int2)(open->eight ? 0 : reach.y, 0);
        for (int step = steps - 1; end && step >= 0; step--) *--end = parent - 1 + clamp(step - lag, (int2)(0), reach) * gl_signs(offset);
        count += steps;
        place = parent;
    }
}

// A query whose ends the host has found to be parted starts at -1. Paths are packed in any
// order, for one read: `starts` holds the count of their cells, then where each one starts.
kernel void gl_find_paths(global const uchar *restrict costs, global const ulong *restrict stops, int2 sides, uint buckets,
                          uint eight, uint jumps, global gl_node *nodes, global uint *heads, uint stamp, uint first,
                          global const int4 *restrict queries, global ulong2 *restrict routes, uint room, global int2 *cells,
                          global uint *starts) {
    size_t thread = get_global_id(0), item = first + thread;
    int2 start = queries[item].xy + 1;
    ulong2 route = (ulong2)(ULONG_MAX, 0);
    if (start.x > 0) {
        gl_open open = {costs, stops, nodes + thread * sides.x * sides.y, heads + thread * buckets, sides, queries[item].zw + 1,
                        buckets, stamp, eight != 0, ULONG_MAX, 0, 0};
        open.bucket = gl_estimate(&open, start) / GL_BUCKET;
        gl_offer(&open, start, 0, gl_pack(start));
        for (uint next; (next = gl_take(&open)) != GL_END;) {
            global gl_node *node = gl_node_at(&open, next);
            if (jumps) gl_offer_jump_points(&open, gl_unpack(next), node->length, node->parent);
            else gl_offer_neighbours(&open, gl_unpack(next), node->length);
        }
        route = (ulong2)(open.best, gl_cells(&open, 0));
        if (route.y <= room) gl_cells(&open, cells + route.y + (starts[1 + item] = atomic_add(starts, (uint)route.y)));
    }
    routes[item] = route;
}
