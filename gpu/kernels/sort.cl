// Sorting and prefix sums, which the CPU takes from its standard library.
//
// The sort is bitonic, in the form where every comparison rises, so any count will do.

// The two places that an item compares.
GL_INLINE uint2 gl_sort_places(uint item, uint size, uint stride) {
    uint low = 2 * item - (item & (stride - 1));
    return (uint2)(low, 2 * stride == size ? low ^ (size - 1) : low + stride);
}

kernel void gl_sort_step(global ulong *keys, uint count, uint size, uint stride) {
    uint2 at = gl_sort_places(get_global_id(0), size, stride);
    if (at.y >= count) return;
    ulong low = keys[at.x], high = keys[at.y];
    if (low > high) keys[at.x] = high, keys[at.y] = low;
}

// The steps that stay within a tile, for each size from `first` to `last`.
kernel void gl_sort_tiles(global ulong *keys, uint count, uint first, uint last) {
    local ulong tile[GL_SORT_TILE];
    uint base = get_group_id(0) * GL_SORT_TILE, thread = get_local_id(0), threads = get_local_size(0);
    for (uint at = thread; at < GL_SORT_TILE; at += threads) tile[at] = base + at < count ? keys[base + at] : ULONG_MAX;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint size = first, stride = min(size, GL_SORT_TILE) / 2; size <= last;) {
        for (uint item = thread; item < GL_SORT_TILE / 2; item += threads) {
            uint2 at = gl_sort_places(item, size, stride);
            ulong low = tile[at.x], high = tile[at.y];
            if (low > high) tile[at.x] = high, tile[at.y] = low;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        size = stride > 1 ? size : 2 * size;
        stride = (stride > 1 ? stride : size) / 2;
    }
    for (uint at = thread; at < GL_SORT_TILE && base + at < count; at += threads) keys[base + at] = tile[at];
}

// The sums of the chunks of a level follow that level.
kernel void gl_sum_chunks(global uint *values, uint start, uint count) {
    uint chunk = get_global_id(0), sum = 0;
    if (chunk * GL_SCAN_CHUNK >= count) return;
    for (uint at = chunk * GL_SCAN_CHUNK; at < min(count, (chunk + 1) * GL_SCAN_CHUNK); at++) sum += values[start + at];
    values[start + count + chunk] = sum;
}

kernel void gl_scan_chunks(global uint *values, uint start, uint count) {
    uint chunk = get_global_id(0);
    if (chunk * GL_SCAN_CHUNK >= count) return;
    uint sum = count > GL_SCAN_CHUNK ? values[start + count + chunk] : 0;
    for (uint at = chunk * GL_SCAN_CHUNK; at < min(count, (chunk + 1) * GL_SCAN_CHUNK); at++) {
        uint value = values[start + at];
        values[start + at] = sum;
        sum += value;
    }
}

kernel void gl_fill_words(global uint *words, uint count, uint value) {
    if (get_global_id(0) < count) words[get_global_id(0)] = value;
}
