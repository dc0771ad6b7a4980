// The mirror of core/src/physics/contacts.rs. In each round, a new contact that ranks first at both
// its bodies takes a colour, which gives the colours of the CPU's one pass in order of rank.

#define GL_LATE_COLORS (~0u << 10)
#define GL_SEAM 0.04f
#define GL_APART (~0u)
#define GL_WAITING (~1u)
#define GL_UNCLAIMED (~0u)

typedef struct {
    uint color;
    float push, rub;
    uint touches;
} __attribute__((aligned(16))) gl_link;

// What every pass reads.
typedef struct {
    uint2 ends;
    float2 normal;
    float gap, friction, push, rub;
} __attribute__((aligned(16))) gl_contact;

typedef struct {
    float first_gap, strongest, approach, restitution, half_width, half_height, radius;
    uint pair;
} __attribute__((aligned(16))) gl_contact_rest;

kernel void gl_store_links(uint count, global const gl_contact *restrict contacts, global const gl_contact_rest *restrict rests,
                           global gl_link *restrict links) {
    uint slot = get_global_id(0);
    if (slot >= count) return;
    global gl_link *link = links + rests[slot].pair;
    link->push = contacts[slot].push;
    link->rub = contacts[slot].rub;
    link->touches = (rests[slot].strongest > 0.0f) | (contacts[slot].gap < 0.0f);
}

GL_INLINE bool gl_may_touch(global const gl_body *a, global const gl_body *b, gl_anchor from, gl_anchor to) {
    float2 outside = fmax(fabs((float2)(to.x - from.x, to.y - from.y)) - (a->half_size + b->half_size), 0.0f);
    float reach = (a->radius + b->radius) + (from.reach + to.reach);
    return (gl_is_dynamic(a->mass) | gl_is_dynamic(b->mass)) & (gl_dot2(outside, outside) <= reach * reach);
}

GL_INLINE void gl_take(global const gl_body *bodies, global uint *taken, uint2 ends, uint color) {
    if (color < GL_COLORS && gl_is_dynamic(bodies[ends.x].mass)) atomic_or(taken + ends.x, 1u << color);
    if (color < GL_COLORS && gl_is_dynamic(bodies[ends.y].mass)) atomic_or(taken + ends.y, 1u << color);
}

// The status counts the newcomers.
kernel void gl_renew(uint count, global const uint2 *restrict pairs, global gl_link *restrict links,
                     global const gl_body *restrict bodies, global uint *taken, global uint *restrict newcomers,
                     global uint *status, uint old_count, global const uint2 *restrict old_pairs,
                     global const gl_link *restrict old_links, global const gl_anchor *restrict old,
                     global const gl_anchor *restrict anchors) {
    uint index = get_global_id(0);
    if (index >= count) return;
    uint2 ends = pairs[index];
    gl_link link = {GL_APART, 0.0f, 0.0f, 0};
    if (gl_may_touch(bodies + ends.x, bodies + ends.y, anchors[ends.x], anchors[ends.y])) {
        uint earlier = 0;
        for (uint end = old_count; earlier < end;) {
            uint middle = (earlier + end) / 2;
            if (upsample(old_pairs[middle].x, old_pairs[middle].y) < upsample(ends.x, ends.y)) earlier = middle + 1;
            else end = middle;
        }
        if (earlier < old_count && all(old_pairs[earlier] == ends) && old[ends.x].reach >= 0.0f && old[ends.y].reach >= 0.0f
            && old_links[earlier].color <= GL_COLORS) {
            link = old_links[earlier];
            gl_take(bodies, taken, ends, link.color);
        } else {
            link.color = GL_WAITING;
            newcomers[atomic_inc(status)] = index;
        }
    }
    links[index] = link;
}

#define GL_COLORING_PARAMETERS                                                                    \
    uint count, global const uint2 *restrict pairs, global gl_link *restrict links,               \
        global const gl_body *restrict bodies, global uint *taken,                                \
        global const uint *restrict newcomers, global uint *status, global uint *claims

// One less than the CPU's rank, which is never 0.
GL_INLINE uint gl_rank(uint index) { return gl_mix(~index) - 1; }

kernel void gl_claim(GL_COLORING_PARAMETERS) {
    if (get_global_id(0) >= count) return;
    uint index = newcomers[get_global_id(0)];
    if (links[index].color != GL_WAITING) return;
    uint2 ends = pairs[index];
    if (gl_is_dynamic(bodies[ends.x].mass)) atomic_min(claims + ends.x, gl_rank(index));
    if (gl_is_dynamic(bodies[ends.y].mass)) atomic_min(claims + ends.y, gl_rank(index));
}

// A contact with no colour left need not wait its turn, which bounds the rounds at a busy body.
kernel void gl_color(GL_COLORING_PARAMETERS) {
    if (get_global_id(0) >= count) return;
    uint index = newcomers[get_global_id(0)], rank = gl_rank(index);
    if (links[index].color != GL_WAITING) return;
    uint2 ends = pairs[index];
    bool first = gl_is_dynamic(bodies[ends.x].mass), second = gl_is_dynamic(bodies[ends.y].mass);
    bool wins = (!first || atomic_or(claims + ends.x, 0) == rank) && (!second || atomic_or(claims + ends.y, 0) == rank);
    uint free = first && second ? ~0u : GL_LATE_COLORS;
    if (first) free &= ~atomic_or(taken + ends.x, 0);
    if (second) free &= ~atomic_or(taken + ends.y, 0);
    if (!wins && free != 0) return;
    links[index].color = popcount(~free & (free - 1));
    gl_take(bodies, taken, ends, links[index].color);
    if (first) atomic_cmpxchg(claims + ends.x, rank, GL_UNCLAIMED);
    if (second) atomic_cmpxchg(claims + ends.y, rank, GL_UNCLAIMED);
    atomic_dec(status);
}

// Gives each contact a place within its colour, and counts the colours in the status.
kernel void gl_count_colors(uint count, global const gl_link *restrict links, global uint *restrict offsets, global uint *status) {
    local uint counts[GL_COLORS + 1];
    uint index = get_global_id(0), color = index < count ? links[index].color : GL_APART, offset = 0;
    for (uint each = get_local_id(0); each <= GL_COLORS; each += get_local_size(0)) counts[each] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (color != GL_APART) offset = atomic_inc(counts + color);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint each = get_local_id(0); each <= GL_COLORS; each += get_local_size(0))
        if (counts[each] > 0) counts[each] = atomic_add(status + each, counts[each]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (color != GL_APART) offsets[index] = counts[color] + offset;
}

// Contacts without a colour must keep the order of their pairs, so they are listed and sorted.
kernel void gl_list_uncolored(uint count, global const gl_link *links, global const uint *offsets, global ulong *list) {
    uint index = get_global_id(0);
    if (index < count && links[index].color == GL_COLORS) list[offsets[index]] = index;
}

kernel void gl_place_uncolored(uint count, global const ulong *list, global uint *offsets) {
    if (get_global_id(0) < count) offsets[list[get_global_id(0)]] = get_global_id(0);
}

typedef struct {
    uint of[GL_COLORS + 2];
} gl_starts;

kernel void gl_lay_out(uint count, global const uint2 *restrict pairs, global const gl_link *restrict links,
                       global const gl_body *restrict bodies, global const uint *restrict offsets, gl_starts starts,
                       global gl_contact *restrict contacts, global gl_contact_rest *restrict rests) {
    uint index = get_global_id(0);
    if (index >= count || links[index].color == GL_APART) return;
    gl_link link = links[index];
    global const gl_body *a = bodies + pairs[index].x, *b = bodies + pairs[index].y;
    float2 half_size = a->half_size + b->half_size;
    float radius = a->radius + b->radius;
    if (radius == 0.0f) radius = -GL_SEAM * gl_min(gl_min(a->half_size.x, a->half_size.y), gl_min(b->half_size.x, b->half_size.y));
    gl_contact contact = {pairs[index], (float2)(0.0f), 0.0f, sqrt(a->friction * b->friction), link.push, link.rub};
    gl_contact_rest rest = {0.0f, 0.0f, 0.0f, gl_max(a->restitution, b->restitution), half_size.x, half_size.y, radius, index};
    contacts[starts.of[link.color] + offsets[index]] = contact;
    rests[starts.of[link.color] + offsets[index]] = rest;
}
