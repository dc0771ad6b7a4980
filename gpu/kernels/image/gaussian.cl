// The mirror of core/src/image/gaussian.rs, one pixel of one sum to a thread, or several in fixed point.

#define GL_FIXED_POINT GL_CHOICE

#if GL_FIXED_POINT
#define gl_value ushort
typedef uint4 gl_sum;
#define gl_to_sum convert_uint4
#define gl_to_values convert_ushort4

// Runs `value` for `tap` from `first` to `end`; all `count` taps set the rounding. Places are
// signed and wide, so that they cannot wrap, and each is a fixed step from the last.
#define GL_SUM(Sum, total, count, first, end, period, weights, value)                             \
    Sum total = (count) / 2;                                                                      \
    if ((count) <= GL_GROUP) {                                                                    \
        for (int tap = first; tap < (int)(end); tap++) total += (value) * (weights)[tap] >> 16;   \
    } else {                                                                                      \
        total = ((count) + GL_GROUP - 1) / GL_GROUP / 2;                                          \
        for (uint start = 0; start < (count); start += GL_GROUP) {                                \
            Sum group = min((count) - start, GL_GROUP) / 2;                                       \
            for (uint tap = max(start, (uint)(first)); tap < min(start + GL_GROUP, end); tap++)   \
                group += (value) * (weights)[tap] >> 16;                                          \
            total += group * (weights)[(count) + start / GL_GROUP] >> 16;                         \
        }                                                                                         \
    }

GL_INLINE gl_sum gl_source_value(global const uchar *source, long at) {
    return convert_uint4(GL_READ(uchar, source, at)) << 8;
}

GL_INLINE gl_sum gl_scale(gl_sum sum, float factor) {
    return factor == 1.0f ? sum : min(as_uint4(convert_float4(sum) * factor + 8388608.0f) & 0x7fffffu, max(sum, (uint4)(0xff00)));
}

GL_INLINE void gl_store_sum(global uchar *target, uint at, gl_sum sum) {
    GL_WRITE(uchar, target, at, convert_uchar4((sum + 128) >> 8));
}
#else
#define gl_value float
typedef float4 gl_sum;
#define gl_to_sum
#define gl_to_values

// A group takes every `period`-th tap in turn; see `GaussianPlan::period_of`.
#define GL_SUM(Sum, total, count, first, end, period, weights, value)                             \
    Sum total = 0.0f;                                                                             \
    for (uint start = (first) / GL_GROUP * GL_GROUP; start < (end); start += GL_GROUP) {          \
        Sum group = 0.0f;                                                                         \
        for (uint phase = 0; phase < (period); phase++)                                           \
            for (uint tap = start + phase; tap < min(start + GL_GROUP, end); tap += (period))     \
                if (tap >= (first)) group += (value) * as_float((weights)[tap]);                  \
        total += group;                                                                           \
    }

GL_INLINE gl_sum gl_source_value(global const gl_sample *source, uint at) {
    return gl_weigh(gl_load_pixel(source, at));
}

GL_INLINE gl_sum gl_scale(gl_sum sum, float factor) { return sum * factor; }

GL_INLINE void gl_store_sum(global gl_sample *target, uint at, gl_sum sum) {
    gl_store_pixel(target, at, gl_unweigh(sum));
}
#endif

#define GL_SUM_KERNEL(name, From, setting, To)                                                    \
    kernel void name(global const From *restrict from, uint width, uint setting,                  \
                     global const uint4 *restrict sums, global const uint *restrict weights,      \
                     global To *restrict to)

GL_SUM_KERNEL(gl_sum_down, gl_sample, radius, gl_value) {
    uint x = get_global_id(0), coarse = get_global_id(1);
    if (x >= width) return;
    uint4 taps = sums[coarse];
    GL_SUM(gl_sum, total, taps.y, 0, taps.y, 1, weights + taps.z, gl_source_value(from, taps.x * width + x + tap * (long)width))
    GL_WRITE(gl_value, to, coarse * width + x, gl_to_values(total));
}

GL_INLINE gl_sum gl_across(global const gl_value *rows, uint width, uint radius, global const uint *weights, uint x, uint at) {
    uint count = 2 * radius + 1, first = radius - min(radius, x), end = min(count, radius + width - x);
    GL_SUM(gl_sum, total, count, first, end, GL_CHANNELS == 3 ? 1 : 16 / GL_CHANNELS, weights, gl_to_sum(GL_READ(gl_value, rows, (long)at - radius + tap)))
    return gl_scale(total, as_float(weights[count + (count + GL_GROUP - 1) / GL_GROUP + x]));
}

GL_SUM_KERNEL(gl_sum_across, gl_value, radius, gl_value) {
    uint x = get_global_id(0), at = get_global_id(1) * width + x;
    if (x < width) GL_WRITE(gl_value, to, at, gl_to_values(gl_across(from, width, radius, weights, x, at)));
}

GL_SUM_KERNEL(gl_sum_across_and_store, gl_value, radius, gl_sample) {
    uint x = get_global_id(0), at = get_global_id(1) * width + x;
    if (x < width) gl_store_sum(to, at, gl_across(from, width, radius, weights, x, at));
}

GL_SUM_KERNEL(gl_sum_up, gl_value, coarse_rows, gl_sample) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width) return;
    uint4 taps = sums[coarse_rows + y];
    GL_SUM(gl_sum, total, taps.y, 0, taps.y, 1, weights + taps.z, gl_to_sum(GL_READ(gl_value, from, taps.x * width + x + tap * (long)width)))
    gl_store_sum(to, y * width + x, total);
}

#if GL_FIXED_POINT
// Channels do not mix in a sum down or up, so a row of whole eights of samples is taken by those.
GL_SUM_KERNEL(gl_sum_eights_down, uchar8, radius, ushort8) {
    uint x = get_global_id(0), coarse = get_global_id(1);
    if (x >= width) return;
    uint4 taps = sums[coarse];
    GL_SUM(uint8, total, taps.y, 0, taps.y, 1, weights + taps.z, convert_uint8(from[taps.x * width + x + tap * (long)width]) << 8)
    to[coarse * width + x] = convert_ushort8(total);
}

GL_SUM_KERNEL(gl_sum_eights_up, ushort8, coarse_rows, uchar8) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width) return;
    uint4 taps = sums[coarse_rows + y];
    GL_SUM(uint8, total, taps.y, 0, taps.y, 1, weights + taps.z, convert_uint8(from[taps.x * width + x + tap * (long)width]))
    to[y * width + x] = convert_uchar8((total + 128) >> 8);
}

// Neighbours share the loads of a sum that has one group.
GL_SUM_KERNEL(gl_sum_neighbours_across, ushort, radius, ushort) {
    uint left = get_global_id(0) * GL_NEIGHBOURS, row = get_global_id(1) * width, count = 2 * radius + 1;
    if (left >= width) return;
    uint4 totals[GL_NEIGHBOURS];
    uint recent[GL_NEIGHBOURS];
    for (int i = 0; i < GL_NEIGHBOURS; i++) totals[i] = count / 2, recent[i] = 0;
#pragma unroll 4
    for (uint tap = 0; tap < count + GL_NEIGHBOURS - 1; tap++) {
        uint x = left + tap - radius;
        uint4 value = x < width ? convert_uint4(GL_READ(ushort, from, row + x)) : 0;
        for (int i = GL_NEIGHBOURS - 1; i > 0; i--) recent[i] = recent[i - 1];
        recent[0] = tap < count ? weights[tap] : 0;
        for (int i = 0; i < GL_NEIGHBOURS; i++) totals[i] += value * recent[i] >> 16;
    }
    for (int i = 0; i < GL_NEIGHBOURS; i++)
        if (left + i < width)
            GL_WRITE(ushort, to, row + left + i, convert_ushort4(gl_scale(totals[i], as_float(weights[count + 1 + left + i]))));
}
#endif
