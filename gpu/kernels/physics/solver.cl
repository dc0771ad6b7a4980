// The mirror of core/src/physics/solver.rs.

#define GL_PREPARE 0
#define GL_WARM 1
#define GL_SOLVE 2
#define GL_RELAX 3
#define GL_BOUNCE 4

GL_INLINE void gl_collide(global gl_contact *contact, global gl_contact_rest *rest, float2 offset) {
    float across = fabs(offset.x) - rest->half_width, up = fabs(offset.y) - rest->half_height;
    float2 out = (float2)(gl_max(across, 0.0f), gl_max(up, 0.0f));
    float distance = gl_length2(out), sideways = across > up ? 1.0f : 0.0f;
    bool outside = distance > 1e-15f;
    float2 normal = outside ? out * (1.0f / distance) : (float2)(sideways, 1.0f - sideways);
    contact->normal = select(normal, -normal, offset < 0.0f);
    bool corners = (rest->radius < 0.0f) & (gl_min(across, up) > rest->radius);
    contact->gap = rest->first_gap = corners ? 1e15f : (outside ? distance : gl_max(across, up)) - gl_max(rest->radius, 0.0f);
    rest->strongest = 0.0f;
}

GL_INLINE void gl_work_contact(int pass, const gl_stepping *stepping, global gl_contact *stored, global gl_contact_rest *rest,
                               global float4 *velocities, global const float4 *places) {
    if (pass == GL_BOUNCE && !(rest->restitution > 0.0f && rest->approach < -stepping->bounce_speed && rest->strongest > 0.0f)) return;
    if (pass == GL_PREPARE) gl_collide(stored, rest, places[stored->ends.y].zw - places[stored->ends.x].zw);
    gl_contact contact = *stored;
    if (pass == GL_RELAX)
        stored->gap = contact.gap = rest->first_gap + gl_dot2(places[contact.ends.y].xy - places[contact.ends.x].xy, contact.normal);
    float4 a = velocities[contact.ends.x], b = velocities[contact.ends.y];
    float x = contact.normal.x, y = contact.normal.y, light_a = fabs(a.w), light_b = fabs(b.w);
    float spin_a = a.w + light_a, spin_b = b.w + light_b, mass = 1.0f / (light_a + light_b);
    float dx = b.x - a.x, dy = b.y - a.y, parting = dx * x + dy * y, more_push = contact.push, more_rub = contact.rub;
    if (pass == GL_PREPARE) {
        rest->approach = parting;
        return;
    } else if (pass == GL_BOUNCE) {
        more_push = gl_max((parting + rest->restitution * rest->approach) * -mass, -contact.push);
        more_rub = 0.0f;
    } else if (pass != GL_WARM) {
        float push = contact.push - (parting + gl_max(contact.gap, 0.0f) * (1.0f / stepping->substep)) * mass;
        if (pass == GL_SOLVE && !(contact.gap > 0.0f)) {
            bool on_wall = gl_min(light_a, light_b) == 0.0f;
            float rate = on_wall ? stepping->springs[1][0] : stepping->springs[0][0];
            float give = on_wall ? stepping->springs[1][1] : stepping->springs[0][1];
            push = (contact.push - (parting + gl_max(contact.gap * rate, -stepping->push_speed)) * mass) * (1.0f - give);
        }
        push = gl_max(push, 0.0f);
        float sliding = dy * x - dx * y - (a.z + b.z), limit = push * contact.friction;
        float rub = gl_min(gl_max(contact.rub - sliding / ((light_a + light_b) + (spin_a + spin_b)), -limit), limit);
        if (pass == GL_RELAX) rest->strongest = gl_max(rest->strongest, gl_max(contact.push, push));
        stored->push = push;
        stored->rub = rub;
        more_push = push - contact.push;
        more_rub = rub - contact.rub;
    }
    float2 along = (float2)(more_push * x - more_rub * y, more_push * y + more_rub * x);
    if (a.w != 0.0f) velocities[contact.ends.x] = (float4)(a.xy - along * light_a, a.z - more_rub * spin_a, a.w);
    if (b.w != 0.0f) velocities[contact.ends.y] = (float4)(b.xy + along * light_b, b.z - more_rub * spin_b, b.w);
}

// A colour has a thread for each contact; those without one have a single thread.
#define GL_PASS(name, pass)                                                                                       \
    kernel void name(gl_stepping stepping, uint first, uint end, global gl_contact *restrict contacts,            \
                     global gl_contact_rest *restrict rests, global float4 *restrict velocities,                  \
                     global const float4 *restrict places) {                                                      \
        for (uint slot = first + get_global_id(0); slot < end; slot += get_global_size(0))                        \
            gl_work_contact(pass, &stepping, contacts + slot, rests + slot, velocities, places);                  \
    }

GL_PASS(gl_prepare, GL_PREPARE)
GL_PASS(gl_warm, GL_WARM)
GL_PASS(gl_solve, GL_SOLVE)
GL_PASS(gl_relax, GL_RELAX)
GL_PASS(gl_bounce, GL_BOUNCE)
