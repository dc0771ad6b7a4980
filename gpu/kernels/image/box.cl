// The mirror of core/src/image/box_integer.rs and box_float.rs. A thread slides along a stretch
// of one column, and then of one row.

GL_INLINE uint gl_covered(uint at, uint radius, uint len) {
    return min(at + radius + 1, len) - (at - min(at, radius));
}

#define gl_totals GL_JOIN(gl_total, 4)

#if GL_DEPTH == GL_F32
#define gl_total float

// Each window is the sum backward from the block's pivot, which waits in `sums`, plus the sum
// forward. `value` reads place `i`, `at` is where place `i` is kept, and `finish` takes `window`.
#define GL_SLIDE(start, radius, stretch, len, value, sums, at, finish)                            \
    float4 sum = 0.0f;                                                                            \
    for (uint place = start + stretch; place-- > start;) {                                        \
        uint i = place - radius;                                                                  \
        if (i < len) sum += value;                                                                \
        i = place;                                                                                \
        if (i < len) GL_WRITE(float, sums, at, sum);                                              \
    }                                                                                             \
    sum = 0.0f;                                                                                   \
    for (uint place = start; place < min(start + stretch, len); place++) {                        \
        uint i = place + radius;                                                                  \
        if (place > start && i < len) sum += value;                                               \
        i = place;                                                                                \
        float4 window = GL_READ(float, sums, at) + sum;                                           \
        finish;                                                                                   \
    }

GL_INLINE float4 gl_term(global const float *source, uint at) { return gl_weigh(gl_load_pixel(source, at)); }

GL_INLINE void gl_store_mean(global float *target, uint at, float4 sum, uint columns, uint rows) {
    gl_store_pixel(target, at, gl_unweigh(sum / ((float)columns * (float)rows)));
}
#else
#if GL_CHOICE
#define gl_total ulong
#define gl_signed long
#else
#define gl_total uint
#define gl_signed int
#endif

#define GL_SLIDE(start, radius, stretch, len, value, sums, at, finish)                            \
    gl_totals window = 0;                                                                         \
    for (uint i = start - min(start, radius + 1); i < min(start + radius, len); i++) window += value; \
    for (uint place = start; place < min(start + stretch, len); place++) {                        \
        uint i = place + radius;                                                                  \
        if (i < len) window += value;                                                             \
        i = place - radius - 1;                                                                   \
        if (i < len) window -= value;                                                             \
        i = place;                                                                                \
        finish;                                                                                   \
    }

GL_INLINE gl_totals gl_term(global const gl_sample *source, uint at) {
    uint4 pixel = convert_uint4(GL_READ(gl_sample, source, at));
    if (GL_ALPHA) pixel.xyz *= pixel.w;
    return GL_JOIN(convert_, gl_totals)(pixel);
}

// A float gets within one, and the remainder settles it.
GL_INLINE uint gl_mean(gl_total sum, gl_total count) {
    count = max(count, (gl_total)1);
    uint guess = (uint)((float)sum * native_recip((float)count) + 0.5f);
    gl_signed excess = sum + (count >> 1) - guess * count;
    return guess + (excess >= (gl_signed)count ? 1 : 0) - (excess < 0 ? 1 : 0);
}

GL_INLINE void gl_store_mean(global gl_sample *target, uint at, gl_totals sum, uint columns, uint rows) {
    gl_total count = columns * rows, weight = GL_ALPHA ? sum.w : count;
    uint4 mean = (uint4)(gl_mean(sum.x, weight), gl_mean(sum.y, weight), gl_mean(sum.z, weight), gl_mean(sum.w, count));
    GL_WRITE(gl_sample, target, at, gl_to_samples(mean));
}
#endif

kernel void gl_box_down(global const gl_sample *restrict source, gl_shape shape, uint radius,
                        uint stretch, global gl_total *restrict columns) {
    uint x = get_global_id(0), top = get_global_id(1) * stretch;
    if (x >= shape.width) return;
    GL_SLIDE(top, radius, stretch, shape.height, gl_term(source, i * shape.width + x), columns,
             i * shape.width + x, GL_WRITE(gl_total, columns, i * shape.width + x, window))
}

kernel void gl_box_across(global const gl_total *restrict columns, gl_shape shape, uint radius,
                          uint radius_down, uint stretch, global gl_total *restrict windows,
                          global gl_sample *restrict target) {
    uint stretches = (shape.width + stretch - 1) / stretch, item = get_global_id(0);
    uint y = item / stretches, left = item % stretches * stretch, row = y * shape.width;
    if (y >= shape.height) return;
    uint rows = gl_covered(y, radius_down, shape.height);
    GL_SLIDE(left, radius, stretch, shape.width, GL_READ(gl_total, columns, row + i), windows, row + i,
             gl_store_mean(target, row + i, window, gl_covered(i, radius, shape.width), rows))
}

// One window on its own, summed in the order of GL_SLIDE, with `i` as each place in turn. For a
// narrow box that is quicker, since neighbouring threads then read neighbouring pixels.
#define GL_WINDOW(window, place, radius, len, i, value)                                           \
    gl_totals window = 0, window##_forward = 0;                                                   \
    uint window##_pivot = (GL_DEPTH == GL_F32 ? place - place % (2 * radius + 1) : place) + radius; \
    for (uint step = 0, i = window##_pivot; step <= 2 * radius; step++, i--)                      \
        if (i < len && i + radius >= place) window += value;                                      \
    for (uint i = window##_pivot + 1; i <= place + radius; i++)                                   \
        if (i < len) window##_forward += value;                                                   \
    window += window##_forward;

kernel void gl_narrow_box_across(global const gl_total *restrict columns, gl_shape shape, uint radius,
                                 uint radius_down, global gl_sample *restrict target) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= shape.width) return;
    GL_WINDOW(window, x, radius, shape.width, i, GL_READ(gl_total, columns, y * shape.width + i))
    gl_store_mean(target, y * shape.width + x, window, gl_covered(x, radius, shape.width), gl_covered(y, radius_down, shape.height));
}

// A window of three, in the order of GL_SLIDE.
GL_INLINE gl_totals gl_three(gl_totals before, gl_totals middle, gl_totals after, uint place) {
    bool backward = GL_DEPTH == GL_F32 && place % 3 == 1;
    return middle + (gl_totals)(0) + (backward ? before : after) + (backward ? after : before);
}

GL_INLINE gl_totals gl_term_or_zero(global const gl_sample *source, gl_shape shape, uint x, uint y) {
    return x < shape.width && y < shape.height ? gl_term(source, y * shape.width + x) : (gl_totals)(0);
}

// A thread takes a few rows of one column, which share their loads.
kernel void gl_box_of_three(global const gl_sample *restrict source, gl_shape shape, global gl_sample *restrict target) {
    uint x = get_global_id(0), top = get_global_id(1) * GL_THREE_ROWS;
    if (x >= shape.width) return;
    gl_totals terms[GL_THREE_ROWS + 2][3], columns[3];
#pragma unroll
    for (uint at = 0; at < 3 * (GL_THREE_ROWS + 2); at++) terms[at / 3][at % 3] = gl_term_or_zero(source, shape, x + at % 3 - 1, top + at / 3 - 1);
#pragma unroll
    for (uint row = 0; row < GL_THREE_ROWS; row++) {
        uint y = top + row;
#pragma unroll
        for (uint i = 0; i < 3; i++) columns[i] = gl_three(terms[row][i], terms[row + 1][i], terms[row + 2][i], y);
        if (y < shape.height)
            gl_store_mean(target, y * shape.width + x, gl_three(columns[0], columns[1], columns[2], x), gl_covered(x, 1, shape.width),
                          gl_covered(y, 1, shape.height));
    }
}

#if GL_DEPTH == GL_U8 && GL_CHANNELS == 4 && !GL_ALPHA
// Four bytes as two pairs of 16-bit sums.
GL_INLINE uint2 gl_spread(global const uint *source, gl_shape shape, uint x, uint y) {
    uint pixel = x < shape.width && y < shape.height ? source[y * shape.width + x] : 0;
    return (uint2)(pixel, pixel >> 8) & 0x00ff00ffu;
}

// Exact for the counts of a small box: the factor's excess times any sum stays below 2^24.
GL_INLINE uint gl_small_mean(uint2 sums, uint count, uint factor) {
    sums += count / 2 * 0x00010001u;
    uint4 means = (uint4)(sums & 0xffff, sums >> 16) * factor >> 24;
    return means.x | means.y << 8 | means.z << 16 | means.w << 24;
}

// The 3x3 box where rows are whole fours of pixels: a thread takes four columns of a few rows.
kernel void gl_smallest_box(global const uint4 *restrict source, gl_shape shape, global uint4 *restrict target) {
    uint x = get_global_id(0), top = get_global_id(1) * GL_THREE_ROWS, fours = shape.width / 4;
    if (x >= fours) return;
    uint8 across[GL_THREE_ROWS + 2];
#pragma unroll
    for (uint row = 0; row < GL_THREE_ROWS + 2; row++) {
        uint y = top + row - 1;
        uint4 pixels = y < shape.height ? source[y * fours + x] : 0;
        uint2 left = gl_spread((global const uint *)source, shape, 4 * x - 1, y), right = gl_spread((global const uint *)source, shape, 4 * x + 4, y);
        uint8 own = (uint8)(pixels, pixels >> 8) & 0x00ff00ffu;
        across[row] = own + (uint8)(left.x, own.s012, left.y, own.s456) + (uint8)(own.s123, right.x, own.s567, right.y);
    }
#pragma unroll
    for (uint row = 0; row < GL_THREE_ROWS; row++) {
        if (top + row >= shape.height) return;
        uint rows = gl_covered(top + row, 1, shape.height);
        uint8 sums = across[row] + across[row + 1] + across[row + 2];
#define GL_MEAN(pair, columns) gl_small_mean(pair, rows * (columns), rows == 3 && (columns) == 3 ? 0xffffffu / 9 + 1 : 0xffffffu / (rows * (columns)) + 1)
        target[(top + row) * fours + x] = (uint4)(GL_MEAN(sums.s04, x > 0 ? 3 : 2), GL_MEAN(sums.s15, 3), GL_MEAN(sums.s26, 3), GL_MEAN(sums.s37, x + 1 < fours ? 3 : 2));
    }
}

// Both passes at once, for a tile in local memory, so that the image is read and written once.
kernel void gl_small_box(global const uint *restrict source, gl_shape shape, uint radius,
                         global uint *restrict target) {
    // Odd row lengths keep neighbouring threads on different banks.
    local uint2 columns[GL_SMALL_ROWS][GL_SMALL_COLUMNS + 1];
    local uint means[GL_SMALL_ROWS][GL_SMALL_COLUMNS + 1];
    uint kept = GL_SMALL_COLUMNS - 2 * radius, left = get_group_id(0) * kept, top = get_group_id(1) * GL_SMALL_ROWS;
    // No early return: some drivers mishandle one before a barrier.
    uint width = min(kept, shape.width - min(left, shape.width));
    for (uint column = get_local_id(0); column < GL_SMALL_COLUMNS; column += get_local_size(0)) {
        uint x = left + column - radius;
        uint2 sum = 0;
        for (uint row = 0; row < 2 * radius; row++) sum += gl_spread(source, shape, x, top + row - radius);
#pragma unroll
        for (uint row = 0; row < GL_SMALL_ROWS; row++) {
            sum += gl_spread(source, shape, x, top + row + radius);
            columns[row][column] = sum;
            sum -= gl_spread(source, shape, x, top + row - radius);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint part = get_local_id(0); part < GL_SMALL_COLUMNS; part += get_local_size(0)) {
        uint row = part % GL_SMALL_ROWS, start = part - row, end = min(start + GL_SMALL_ROWS, width);
        if (start >= end || top + row >= shape.height) continue;
        uint rows = gl_covered(top + row, radius, shape.height), known = 0, factor = 0;
        uint2 sum = 0;
        for (uint column = start; column < start + 2 * radius; column++) sum += columns[row][column];
        for (uint column = start; column < end; column++) {
            sum += columns[row][column + 2 * radius];
            uint count = rows * gl_covered(left + column, radius, shape.width);
            if (count != known) factor = (0xffffffu + (known = count)) / count;
            means[row][column] = gl_small_mean(sum, count, factor);
            sum -= columns[row][column];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint column = get_local_id(0); column < width; column += get_local_size(0))
        for (uint row = 0; row < min(GL_SMALL_ROWS, shape.height - top); row++)
            target[(top + row) * shape.width + left + column] = means[row][column];
}
#endif
