// Distance fields. Lengths are exact, so relaxing tiles until nothing changes ends where the CPU's
// search does. A launch takes every other tile each way, so that no two of its tiles touch.

#define GL_HALO (GL_FIELD_TILE + 2)

kernel void gl_clear_field(global ulong *lengths, uint first, uint count) {
    if (get_global_id(0) < count) lengths[first + get_global_id(0)] = ULONG_MAX;
}

// `awake` has a word for each tile, inside a border, after one that tells of any change.
GL_INLINE void gl_wake(global uint *awake, int2 tile, int across) {
    for (int near = 0; near < 9; near++) atomic_xchg(awake + 1 + (tile.y + near / 3) * (across + 2) + tile.x + near % 3, 1);
    atomic_xchg(awake, 1);
}

kernel void gl_seed_field(global ulong *lengths, uint first, int2 sides, global uint *awake, global const int2 *goals, uint count) {
    if (get_global_id(0) >= count) return;
    int2 goal = goals[get_global_id(0)];
    lengths[first + goal.y * (sides.x - 2) + goal.x] = 0;
    gl_wake(awake, goal / (int)GL_FIELD_TILE, (sides.x - 3) / (int)GL_FIELD_TILE + 1);
}

kernel void gl_relax_field(global ulong *lengths, uint first, int2 sides, global uint *awake, global const uchar *costs,
                           uint eight, uint quarter) {
    // Each round reads one copy, and writes the other.
    local ulong copies[2][GL_HALO * GL_HALO];
    local uchar cost[GL_HALO * GL_HALO];
    local uint last_change;
    int2 size = sides - 2, tiles = (size - 1) / (int)GL_FIELD_TILE + 1;
    int2 tile = 2 * (int2)(get_group_id(0), get_group_id(1)) + (int2)(quarter & 1, quarter >> 1), corner = tile * (int)GL_FIELD_TILE;
    int thread = get_local_id(0), threads = get_local_size(0);
    lengths += first;
    if (thread == 0) last_change = all(tile < tiles) ? atomic_xchg(awake + 1 + (tile.y + 1) * (tiles.x + 2) + tile.x + 1, 0) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint rounds = last_change ? 2 * GL_FIELD_TILE : 0;
    for (int at = thread; at < GL_HALO * GL_HALO && rounds; at += threads) {
        int2 cell = corner + (int2)(at % GL_HALO, at / GL_HALO) - 1;
        bool inside = all(cell >= 0 && cell < size);
        cost[at] = inside ? costs[(cell.y + 1) * sides.x + cell.x + 1] : 0;
        copies[0][at] = copies[1][at] = inside ? lengths[cell.y * size.x + cell.x] : ULONG_MAX;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint round = 1; round <= rounds; round++) {
        local const ulong *from = copies[(round + 1) % 2];
        for (int item = thread; item < GL_FIELD_TILE * GL_FIELD_TILE && atomic_or(&last_change, 0) >= round; item += threads) {
            int at = (item / GL_FIELD_TILE + 1) * GL_HALO + item % GL_FIELD_TILE + 1;
            ulong best = from[at];
            for (int each = 0; each < (eight ? 8 : 4) && cost[at]; each++) {
                int2 step = each < 4 ? gl_axis(each) : gl_corner(each);
                int to = at + step.y * (int)GL_HALO + step.x;
                if (from[to] != ULONG_MAX && cost[at + step.x] && cost[to - step.x])
                    best = min(best, from[to] + (ulong)(each < 4 ? GL_STRAIGHT : GL_DIAGONAL) * cost[to]);
            }
            copies[round % 2][at] = best;
            if (best < from[at]) atomic_max(&last_change, round + 1);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int item = thread; item < GL_FIELD_TILE * GL_FIELD_TILE && last_change > 1; item += threads) {
        int2 within = (int2)(item % GL_FIELD_TILE, item / GL_FIELD_TILE), cell = corner + within;
        if (all(cell < size)) lengths[cell.y * size.x + cell.x] = copies[0][(within.y + 1) * GL_HALO + within.x + 1];
    }
    if (thread == 0 && last_change > 1) gl_wake(awake, tile, tiles.x);
}
