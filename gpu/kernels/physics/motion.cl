// The mirror of core/src/physics/body.rs, anchor.rs, motion.rs, sweep.rs and forces.rs.

#define GL_SKIN 0.1f
#define GL_MOST_SPEED 1e6f

typedef struct {
    float2 position, velocity, half_size, force;
    float radius, mass, angle, spin, friction, restitution, damping;
    uint tag;
} __attribute__((aligned(16))) gl_body;

typedef struct {
    float gravity[2], step, substep, push_speed, bounce_speed, springs[2][2];
} gl_stepping;

typedef struct {
    float x, y, reach;
} gl_anchor;

typedef struct {
    float4 free;
    float2 gain;
    float keep, rolled;
} gl_drive;

GL_INLINE float gl_dot2(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }
GL_INLINE float gl_length2(float2 v) { return sqrt(gl_dot2(v, v)); }
GL_INLINE bool gl_is_dynamic(float mass) { return (mass > 0.0f) & (mass < INFINITY); }
GL_INLINE float gl_size(const gl_body *body) { return gl_min(body->half_size.x, body->half_size.y) + body->radius; }

GL_INLINE float2 gl_acceleration(const gl_body *body, const gl_stepping *stepping) {
    return (float2)(stepping->gravity[0], stepping->gravity[1]) + body->force * (1.0f / body->mass);
}

GL_INLINE float gl_travel(const gl_body *body, const gl_stepping *stepping, float steps) {
    float2 velocity = body->velocity + gl_acceleration(body, stepping) * stepping->step;
    return gl_min(gl_length2(velocity) * (stepping->step * steps), gl_size(body));
}

kernel void gl_anchor_bodies(gl_stepping stepping, uint count, uint anew, global const gl_body *restrict bodies,
                             global const gl_anchor *restrict old, global gl_anchor *restrict anchors,
                             global float4 *restrict boxes) {
    uint at = get_global_id(0);
    if (at >= count) return;
    gl_body body = bodies[at];
    gl_anchor anchor = {body.position.x, body.position.y, 0.0f};
    if (gl_is_dynamic(body.mass)) anchor.reach = GL_SKIN * gl_size(&body) + gl_travel(&body, &stepping, 1.5f);
    if (!anew) anchor = old[at];
    anchors[at] = anchor;
    float2 center = (float2)(anchor.x, anchor.y), extent = body.half_size + (body.radius + anchor.reach);
    boxes[at] = body.mass > 0.0f ? (float4)(center - extent, center + extent) : GL_EMPTY_BOX;
}

GL_INLINE float4 gl_accelerate(float4 velocity, gl_drive *drive) {
    float4 by_contacts = velocity - drive->free;
    drive->free = (velocity + (float4)(drive->gain, 0.0f, 0.0f)) * (float4)(drive->keep, drive->keep, drive->keep, 1.0f);
    return drive->free + by_contacts;
}

// The status is set if a body has strayed from its anchor.
kernel void gl_begin(gl_stepping stepping, uint count, global const gl_body *restrict bodies,
                     global const gl_anchor *restrict anchors, global float4 *restrict velocities,
                     global float4 *restrict places, global gl_drive *restrict drives, global uint *status) {
    uint at = get_global_id(0);
    if (at >= count) return;
    gl_body body = bodies[at];
    gl_anchor anchor = anchors[at];
    gl_drive drive = {(float4)(0.0f), (float2)(0.0f), 0.0f, 0.0f};
    float4 velocity = 0.0f;
    float needed = 0.0f;
    if (gl_is_dynamic(body.mass)) {
        drive.free = (float4)(body.velocity, body.spin * body.radius, (body.radius > 0.0f ? 1.0f : -1.0f) / body.mass);
        drive.gain = gl_acceleration(&body, &stepping) * stepping.substep;
        drive.keep = 1.0f / (1.0f + stepping.substep * body.damping);
        velocity = gl_accelerate(drive.free, &drive);
        needed = gl_length2(body.position - (float2)(anchor.x, anchor.y)) + gl_travel(&body, &stepping, 1.0f)
               + 0.25f * GL_SKIN * gl_size(&body);
    }
    velocities[at] = velocity;
    places[at] = (float4)(0.0f, 0.0f, body.position);
    drives[at] = drive;
    if (!(anchor.reach >= needed)) atomic_or(status, 1);
}

kernel void gl_accelerate_bodies(uint count, global float4 *restrict velocities, global gl_drive *restrict drives) {
    uint at = get_global_id(0);
    if (at >= count) return;
    gl_drive drive = drives[at];
    velocities[at] = gl_accelerate(velocities[at], &drive);
    drives[at].free = drive.free;
}

kernel void gl_advance(uint count, global const float4 *restrict velocities, global gl_drive *restrict drives,
                       global float2 *restrict places, gl_stepping stepping) {
    uint at = get_global_id(0);
    if (at >= count) return;
    places[2 * at] += velocities[at].xy * stepping.substep;
    drives[at].rolled += velocities[at].z * stepping.substep;
}

GL_INLINE float gl_bounded(float value, float most) { return gl_min(gl_max(value, -most), most); }
GL_INLINE float2 gl_bounded2(float2 value, float most) { return (float2)(gl_bounded(value.x, most), gl_bounded(value.y, most)); }

// Narrows the span of a ray to one axis of a box.
GL_INLINE float2 gl_cross_slab(float2 span, float low, float high, float speed) {
    if (speed == 0.0f) return low < 0.0f && high > 0.0f ? span : (float2)(INFINITY, -INFINITY);
    return (float2)(gl_max((speed > 0.0f ? low : high) / speed, span.x), gl_min((speed > 0.0f ? high : low) / speed, span.y));
}

GL_INLINE float gl_kept_out(float clearance) { return gl_min(0.9f * clearance, 0.7f); }

GL_INLINE float gl_share_before_rectangle(float2 offset, float2 half_size, float2 extent, float2 way) {
    float2 outside = (fabs(offset) - half_size) / extent;
    float clearance = gl_max(outside.x, outside.y);
    float2 grown = half_size + extent * gl_kept_out(clearance), low = offset - grown, high = offset + grown;
    float2 span = gl_cross_slab(gl_cross_slab((float2)(-INFINITY, INFINITY), low.x, high.x, way.x), low.y, high.y, way.y);
    return clearance > 0.0f && span.x <= span.y && span.y > 0.0f ? gl_saturate(span.x) : 1.0f;
}

GL_INLINE float gl_share_before_circle(float2 offset, float radius, float size, float2 way) {
    float clearance = (gl_length2(offset) - radius) / size;
    float grown = radius + size * gl_kept_out(clearance), closest = gl_dot2(offset, way) / gl_dot2(way, way);
    float depth2 = grown * grown - gl_dot2(offset - way * closest, offset - way * closest);
    return clearance > 0.0f && closest > 0.0f && depth2 > 0.0f ? gl_saturate(closest - sqrt(depth2 / gl_dot2(way, way))) : 1.0f;
}

GL_INLINE float gl_share_before(global const gl_body *wall, const gl_body *body, float2 way) {
    float2 offset = wall->position - body->position;
    float share = gl_share_before_rectangle(offset, wall->half_size + 0.7f * wall->radius, body->half_size + body->radius, way);
    return wall->radius > 0.0f ? gl_min(share, gl_share_before_circle(offset, wall->radius, gl_size(body), way)) : share;
}

// Of other bodies it reads only what no thread writes: their mass, and the shape of static ones.
kernel void gl_finish(gl_stepping stepping, uint count, global gl_body *bodies, global const float4 *restrict velocities,
                      global const float4 *restrict places, global const gl_drive *restrict drives,
                      global const float4 *restrict nodes, global const ulong *restrict keys) {
    uint at = get_global_id(0);
    if (at >= count) return;
    gl_body body = bodies[at];
    bodies[at].force = 0.0f;
    if (!gl_is_dynamic(body.mass)) return;
    float2 way = gl_bounded2(places[at].xy, GL_MOST_SPEED * stepping.step), to = body.position + way;
    float2 extent = body.half_size + body.radius;
    float share = 1.0f;
    if (gl_max(fabs(way.x), fabs(way.y)) > 0.5f * gl_size(&body)) {
        float4 swept = (float4)(fmin(body.position, to) - extent, fmax(body.position, to) + extent);
        for (gl_box_walk walk = gl_walk_from_root(count); gl_next_overlap(nodes, count, &walk, swept); gl_walk_on(&walk, count)) {
            global const gl_body *wall = bodies + (uint)keys[walk.index];
            if (!gl_is_dynamic(wall->mass)) share = gl_min(share, gl_share_before(wall, &body, way));
        }
    }
    bodies[at].position = gl_bounded2(body.position + way * share, 1e9f);
    bodies[at].velocity = gl_bounded2(velocities[at].xy, GL_MOST_SPEED);
    if (body.radius > 0.0f) {
        float angle = gl_bounded(body.angle + drives[at].rolled / body.radius, 1e6f);
        bodies[at].angle = angle - (angle * (1.0f / GL_TAU) + GL_ROUNDER - GL_ROUNDER) * GL_TAU;
        bodies[at].spin = gl_bounded(velocities[at].z, 0.5f * GL_MOST_SPEED) / body.radius;
    }
}

// The blast is its centre, radius and acceleration.
kernel void gl_blast(float4 blast, uint count, global gl_body *bodies) {
    if (get_global_id(0) >= count) return;
    global gl_body *body = bodies + get_global_id(0);
    float2 offset = body->position - blast.xy;
    float distance = gl_length2(offset);
    if (gl_is_dynamic(body->mass) && distance > 1e-9f && distance < blast.z)
        body->force += offset * ((1.0f - distance / blast.z) / distance * blast.w * body->mass);
}

typedef struct {
    float origin[2];
    uint width, height;
    float cell, speed, agility;
    uint arrival;
} gl_steering;

GL_INLINE float gl_fall(global const ulong *here, bool exists, long offset) {
    return exists && *here != ULONG_MAX && *here > here[offset] ? (float)(int)min(*here - here[offset], 1ul << 30) : 0.0f;
}

GL_INLINE float gl_steeper(float back, float on) { return back > on ? -back : on; }

kernel void gl_steer(gl_steering s, uint count, global gl_body *restrict bodies, global const ulong *restrict lengths, uint fields) {
    if (get_global_id(0) >= count) return;
    global gl_body *body = bodies + get_global_id(0);
    if (!gl_is_dynamic(body->mass)) return;
    uint2 cell = min(convert_uint2_sat((body->position - (float2)(s.origin[0], s.origin[1])) / s.cell), (uint2)(s.width, s.height) - 1);
    global const ulong *here = lengths + (body->tag % fields * s.height + cell.y) * s.width + cell.x;
    float2 slope = (float2)(gl_steeper(gl_fall(here, cell.x > 0, -1), gl_fall(here, cell.x + 1 < s.width, 1)),
                            gl_steeper(gl_fall(here, cell.y > 0, -(long)s.width), gl_fall(here, cell.y + 1 < s.height, s.width)));
    float2 wanted = slope * (s.speed / gl_max(gl_length2(slope), 1.0f));
    body->force += (wanted - body->velocity) * (s.agility * body->mass);
    body->tag += *here <= (ulong)s.arrival * GL_STRAIGHT;
}

typedef struct {
    uint tints[16];
} gl_palette;

kernel void gl_body_instances(gl_palette palette, uint count, global const gl_body *restrict bodies, uint rectangle_vertex,
                              global uint4 *restrict instances) {
    uint at = get_global_id(0);
    if (at >= count) return;
    gl_body body = bodies[at];
    uint2 turn = as_uint2(convert_int2(gl_sin_cos(body.angle * 0.5f) * 32000.0f));
    instances[2 * at] = as_uint4((float4)(body.position, 0.0f, gl_is_dynamic(body.mass) ? gl_size(&body) : 0.0f));
    instances[2 * at + 1] = (uint4)(0, (turn.x & 0xffff) | turn.y << 16, palette.tints[body.tag % 16], body.radius > 0.0f ? 0 : rectangle_vertex);
}
