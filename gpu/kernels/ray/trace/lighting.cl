// The mirror of core/src/ray/trace/lighting.rs.

#define GL_TOON_SHADE (float3)(0.3f, 0.3f, 0.48f)
#define GL_TOON_INK (float3)(0.012f)

GL_INLINE gl_hit gl_trace_solids(const gl_world *world, int query, gl_ray ray, float t_max) {
    return gl_trace(world->solids.tree, GL_EVERY_FEATURE, query, ray, t_max);
}

GL_INLINE float3 gl_ambient_point(gl_step at) {
    uint key = at.bounce == 0 ? at.key : gl_step_key(at), stride = at.bounce == 0 ? at.sample : 0;
    return gl_sphere_point(gl_to_unit(gl_draw_bits(key, GL_AMBIENT_DRAW) + stride * 0x6a09e667u),
                           gl_to_unit(gl_draw_bits(key, GL_AMBIENT_DRAW + 1) + stride * 0xbb67ae85u));
}

GL_INLINE float gl_bayer(uint x, uint y) {
    uint mixed = x ^ y;
    uint rank = (mixed & 1) << 3 | (y & 1) << 2 | (mixed & 2) | (y >> 1 & 1);
    return ((float)rank + 0.5f) * (1.0f / 16.0f);
}

GL_INLINE float3 gl_direct_light(const gl_world *world, const gl_trace_frame *frame,
                                 gl_surface surface, gl_step at) {
    float3 total = 0.0f;
    for (uint index = 0; index < world->light_count; index++) {
        gl_light light = world->lights[index];
        bool directional = light.kind == GL_DIRECTIONAL;
        float3 toward = directional ? gl_load(light.vector) : gl_load(light.vector) - surface.shadow_position;
        float distance2 = gl_dot(toward, toward);
        float strength = gl_dot(surface.normal, toward) / sqrt(distance2);
        if (light.kind == GL_FALLING_OFF) strength /= distance2;
        if (!(strength > 0.0f)) continue;
        if (light.radius > 0.0f && !frame->draft) {
            uint key = gl_step_key(at), draw = GL_LIGHT_DRAW + 2 * index;
            float u = gl_to_unit(gl_draw_bits(key, draw)), v = gl_to_unit(gl_draw_bits(key, draw + 1));
            toward += gl_sphere_point(u, v) * light.radius;
        }
        gl_ray ray = gl_ray_from(surface.shadow_position, toward);
        if (gl_trace_solids(world, GL_ANY, ray, directional ? INFINITY : 1.0f).primitive == GL_NONE)
            total += gl_load(light.color) * strength;
    }
    return total;
}

GL_INLINE float3 gl_ambient_light(const gl_world *world, const gl_trace_frame *frame,
                                  gl_surface surface, gl_step at) {
    if (frame->draft) return gl_open_light(world, frame, surface.normal, surface.normal * 0.6f) * (frame->ambient * 0.75f);
    float3 direction = gl_normalize(surface.normal + gl_ambient_point(at) * 0.999f);
    gl_hit hit = gl_trace_solids(world, GL_CLOSEST, gl_ray_from(surface.shadow_position, direction), INFINITY);
    float3 light = gl_open_light(world, frame, surface.normal, direction);
    if (hit.primitive != GL_NONE) {
        gl_material material = world->materials[world->solids.materials[hit.primitive]];
        light = gl_load(material.emission) * frame->glow
              + (gl_load(material.color) + gl_load(material.mirror)) * light * 0.5f;
    }
    return light * frame->ambient;
}

GL_INLINE float3 gl_toon_light(const gl_world *world, const gl_trace_frame *frame,
                               gl_surface surface, gl_step at, float3 light) {
    for (int side = 0; side < 4 && at.bounce == 0; side++) {
        float reach = side & 1 ? -frame->outline : frame->outline;
        gl_ray ray = gl_camera_ray(frame, at, side < 2 ? reach : 0.0f, side < 2 ? 0.0f : reach);
        gl_hit hit = gl_trace_solids(world, GL_CLOSEST, ray, INFINITY);
        if (hit.primitive == GL_NONE) return GL_TOON_INK;
        gl_surface other = gl_surface_at(world, world->solids, ray, hit);
        float3 gap = other.shadow_position - surface.shadow_position;
        bool alike = (other.material == surface.material) & (gl_dot(other.normal, surface.normal) > 0.7f)
                   & (fabs(gl_dot(gap, surface.face_normal)) < hit.t * 0.01f);
        if (!alike && gl_dot(gap, ray.direction) > hit.t * -0.01f) return GL_TOON_INK;
    }
    return gl_max_element(light) > 0.3f + 0.2f * gl_bayer(at.x, at.y) ? (float3)(1.0f) : GL_TOON_SHADE;
}
