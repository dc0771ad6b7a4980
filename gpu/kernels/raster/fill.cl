// The mirror of core/src/raster/setup.rs and fill.rs. A thread fills a small or thin triangle
// itself, and cuts a large one into strips that whole groups fill afterwards.

#define GL_WIDE_ATOMICS GL_VARIANT
#if GL_WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

// The most pixels that one thread fills.
#define GL_SMALL_AREA 96
#define GL_STRIP_ROWS 16

typedef struct {
    int3 x, y;
    float3 depth;
    uint id;
} gl_snapped;

typedef struct {
    int across, down;
    long at_origin;
} gl_edge;

GL_INLINE gl_edge gl_edge_of(int from_x, int from_y, int to_x, int to_y) {
    int across = from_y - to_y, down = to_x - from_x;
    bool top_left = (across > 0) | ((across == 0) & (down > 0));
    gl_edge edge = {across, down, ((long)across * (128 - from_x) + (long)down * (128 - from_y) - !top_left) >> 8};
    return edge;
}

GL_INLINE long gl_edge_at(gl_edge edge, int x, int y) { return edge.at_origin + (long)edge.across * x + (long)edge.down * y; }

GL_INLINE long gl_area(gl_snapped t) {
    return (long)(t.x.y - t.x.x) * (t.y.z - t.y.x) - (long)(t.x.z - t.x.x) * (t.y.y - t.y.x);
}

// The first pixel and the one after the last.
GL_INLINE int2 gl_pixels_between(int3 c, int side) {
    return (int2)(max((min(min(c.x, c.y), c.z) + 127) >> 8, 0), min((max(max(c.x, c.y), c.z) + 128) >> 8, side));
}

// The larger key wins: the nearer depth, then the earlier id.
GL_INLINE void gl_offer_pixel(global ulong *pixel, uint pass, float depth, uint id) {
#if GL_WIDE_ATOMICS
    atom_max(pixel, upsample(as_uint(depth), ~id));
#else
    global uint *halves = (global uint *)pixel;
    if (pass == 0)
        atomic_max(halves + 1, as_uint(depth));
    else if (halves[1] == as_uint(depth))
        atomic_max(halves, ~id);
#endif
}

// Fills every `row_step`-th row from rows.x up to rows.y, and in each every `column_step`-th
// pixel from the `column`-th on.
GL_INLINE void gl_fill_rows(gl_snapped t, int width, int2 rows, int row_step, int column, int column_step,
                            uint pass, global ulong *nearest) {
    long area = gl_area(t);
    int3 x = area > 0 ? t.x : t.x.xzy, y = area > 0 ? t.y : t.y.xzy;
    gl_edge first = gl_edge_of(x.x, y.x, x.y, y.y), second = gl_edge_of(x.y, y.y, x.z, y.z), third = gl_edge_of(x.z, y.z, x.x, y.x);
    float inverse = 1.0f / (float)area, to_b = t.depth.y - t.depth.x, to_c = t.depth.z - t.depth.x;
    float slope_x = (to_b * (float)(t.y.z - t.y.x) - to_c * (float)(t.y.y - t.y.x)) * inverse;
    float slope_y = (to_c * (float)(t.x.y - t.x.x) - to_b * (float)(t.x.z - t.x.x)) * inverse;

    // The spans only prune, within a margin, so they may round freely.
    if (y.x > y.y) x = x.yxz, y = y.yxz;
    if (y.y > y.z) x = x.xzy, y = y.xzy;
    if (y.x > y.y) x = x.yxz, y = y.yxz;
    float3 px = convert_float3(x - 128) * 0x1p-8f, py = convert_float3(y - 128) * 0x1p-8f;
    float3 slopes = native_divide(convert_float3(x.zyz - x.xxy), convert_float3(max(y.zyz - y.xxy, (int3)(1))));
    float margin = (gl_max_element(fabs(px)) + 2.0f) * 0x1p-19f;
    for (int row = rows.x; row < rows.y; row += row_step) {
        float below_top = (float)row - py.x, below_middle = (float)row - py.y;
        float one = mad(below_top, slopes.x, px.x);
        float other = below_middle < 0.0f ? mad(below_top, slopes.y, px.x) : mad(below_middle, slopes.z, px.y);
        float left = ceil(fmin(one, other) - margin), right = fmax(one, other) + margin;
        if (left > right) continue;
        int last = min((int)right, width - 1);
        for (int at = max((int)left, 0) + column; at <= last; at += column_step) {
            if ((gl_edge_at(first, at, row) | gl_edge_at(second, at, row) | gl_edge_at(third, at, row)) < 0) continue;
            float depth = (float)(at * 256 + 128 - t.x.x) * slope_x + (float)(row * 256 + 128 - t.y.x) * slope_y + t.depth.x;
            depth = gl_min(gl_max(depth, gl_min_element(t.depth)), gl_max_element(t.depth));
            if (depth > 0.0f) gl_offer_pixel(nearest + row * width + at, pass, depth, t.id);
        }
    }
}

// A strip is three uint4: X and its first row, Y and its end, then the depths and the id.
GL_INLINE void gl_fill_triangle(const gl_draw_settings *settings, float3 a, float3 b, float3 c, uint id,
                                uint pass, global ulong *nearest, global uint4 *queue) {
    gl_snapped t = {convert_int3((float3)(a.x, b.x, c.x)), convert_int3((float3)(a.y, b.y, c.y)), (float3)(a.z, b.z, c.z), id};
    int2 rows = gl_pixels_between(t.y, settings->height), columns = gl_pixels_between(t.x, settings->width);
    long area = gl_area(t);
    if (rows.x >= rows.y || columns.x >= columns.y || area == 0 || (settings->cull_back && area > 0)) return;
    if (abs(area) > GL_SMALL_AREA * 2 * 65536) {
        uint strips = (rows.y - rows.x + GL_STRIP_ROWS - 1) / GL_STRIP_ROWS;
        // Asking first keeps the count from wrapping once the queue is full.
        uint slot = atomic_add((global uint *)queue, 0) < GL_QUEUE ? atomic_add((global uint *)queue, strips) : GL_QUEUE;
        for (; rows.x < rows.y && slot < GL_QUEUE; rows.x += GL_STRIP_ROWS) {
            global uint4 *strip = queue + 3 * ++slot;
            strip[0] = as_uint4((int4)(t.x, rows.x));
            strip[1] = as_uint4((int4)(t.y, min(rows.x + GL_STRIP_ROWS, rows.y)));
            strip[2] = (uint4)(as_uint3(t.depth), id);
        }
    }
    if (rows.x < rows.y) gl_fill_rows(t, settings->width, rows, 1, 0, 1, pass, nearest);
}

kernel void gl_clear(uint count, uint background, global ulong *restrict nearest, global uint *restrict pixels) {
    uint at = get_global_id(0);
    if (at >= count) return;
    nearest[at] = 0;
    pixels[at] = background;
}

kernel void gl_empty_queue(global uint *queue) { *queue = 0; }

// A group takes GL_GROUP instances, and numbers their triangles so that its threads share them
// evenly, however few are visible.
kernel void gl_fill_triangles(GL_DRAW_PARAMETERS, uint count, uint pass, global ulong *nearest, global uint4 *queue) {
    local uint counts[GL_GROUP], firsts[GL_GROUP], ends[GL_GROUP];
    uint thread = get_local_id(0), threads = get_local_size(0), base = get_group_id(0) * GL_GROUP;
    for (uint each = thread; each < GL_GROUP; each += threads) {
        uint2 level = base + each < count ? gl_level_of(&settings, levels, base + each) : (uint2)(0);
        firsts[each] = level.x;
        counts[each] = level.y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint each = thread; each < GL_GROUP / 8; each += threads)
        for (uint sum = 0, at = 8 * each; at < 8 * each + 8; at++) ends[at] = sum += counts[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint each = thread; each < GL_GROUP; each += threads) {
        counts[each] = ends[each];
        for (uint before = 7; before < (each & ~7u); before += 8) counts[each] += ends[before];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    ulong stride = get_num_groups(1) * threads;
    for (ulong item = get_group_id(1) * threads + thread; item < counts[GL_GROUP - 1]; item += stride) {
        uint slot = 0;
        for (uint step = GL_GROUP / 2; step > 0; step /= 2)
            if (counts[slot + step - 1] <= (uint)item) slot += step;
        uint triangle = (uint)item - (slot > 0 ? counts[slot - 1] : 0);
        gl_instance instance = gl_unpack_instance(instances, base + slot);
        uint3 vertices = gl_vertex_indices(&settings, list, instance.first_vertex, firsts[slot] + triangle);
        float3 push = gl_wind_push(&settings, instance);
        float4 a = gl_to_corner(&settings, gl_place_vertex(instance, push, positions[vertices.x]));
        float4 b = gl_to_corner(&settings, gl_place_vertex(instance, push, positions[vertices.y]));
        float4 c = gl_to_corner(&settings, gl_place_vertex(instance, push, positions[vertices.z]));
        uint id = settings.first_id + ((base + slot) << settings.triangle_bits | triangle), corners = 3;
        float4 polygon[GL_MOST_CORNERS];
        bool whole = gl_needs_no_clip(a) & gl_needs_no_clip(b) & gl_needs_no_clip(c);
        if (!whole) {
            if (!((a.z <= a.w) | (b.z <= b.w) | (c.z <= c.w))) continue;
            polygon[0] = a, polygon[1] = b, polygon[2] = c;
            corners = gl_clip_triangle(polygon);
        }
        for (uint last = 2; last < corners; last++) {
            if (!whole) a = polygon[0], b = polygon[last - 1], c = polygon[last];
            gl_fill_triangle(&settings, gl_project(a), gl_project(b), gl_project(c), id, pass, nearest, queue);
        }
    }
}

kernel void gl_fill_strips(gl_draw_settings settings, uint pass, global ulong *nearest, global const uint4 *queue) {
    uint count = min(queue[0].x, GL_QUEUE), thread = get_local_id(0);
    uint across = min((uint)get_local_size(0), 8u), down = get_local_size(0) / across;
    for (uint slot = get_group_id(0) + 1; slot <= count; slot += get_num_groups(0)) {
        int4 x = as_int4(queue[3 * slot]), y = as_int4(queue[3 * slot + 1]);
        uint4 rest = queue[3 * slot + 2];
        gl_snapped t = {x.xyz, y.xyz, as_float3(rest.xyz), rest.w};
        gl_fill_rows(t, settings.width, (int2)(x.w + thread / across, y.w), down, thread % across, across, pass, nearest);
    }
}
