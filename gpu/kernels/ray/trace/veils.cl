// The mirror of core/src/ray/trace/veils.rs.

#define GL_GLOW_UNIT 0x1p-18f
#define GL_FAINTEST 0x1p-12f

GL_INLINE float3 gl_sprite_glow(const gl_world *world, gl_ray ray, float end) {
    if (!gl_valid(ray, end)) return 0.0f;
    float inverse_length2 = 1.0f / gl_dot(ray.direction, ray.direction);
    gl_walk walk = gl_start_walk(ray, 1.0f / gl_invertible_direction(ray.direction));
    if (world->sprites.count == 1) walk.link = GL_LEAF;
    uint stack[GL_MAX_DEPTH];
    uint3 sums = 0;
    for (uint id; (id = gl_next_primitive(world->sprites, &walk, stack, end)) != GL_NONE;) {
        gl_approach test = gl_test_sphere(ray, inverse_length2, world->sprites.spheres[id]);
        if (!((test.distance2 < test.radius2) & (test.t > ray.t_min) & (test.t <= end))) continue;
        float haze = 1.0f - test.distance2 / test.radius2;
        float haze4 = (haze * haze) * (haze * haze);
        float core = gl_max(haze4 - 0.5f, 0.0f) * 2.0f;
        float amount = (haze4 * 0.12f + core * core * core * 0.88f) * (1.0f / GL_GLOW_UNIT);
        float3 light = gl_load(world->sprite_colors[id]) * amount;
        sums = add_sat(sums, convert_uint3(gl_min3(light + 0.5f, 1e9f)));
    }
    return convert_float3(min(sums, (uint3)(1u << 30))) * GL_GLOW_UNIT;
}

GL_INLINE void gl_cross_veils(const gl_world *world, const gl_trace_frame *frame, gl_ray ray,
                              float solid_t, float3 *throughput, float3 *sum) {
    do {
        gl_hit hit = gl_trace(world->ghosts.tree, true, GL_LAYER, ray, solid_t);
        if (world->sprites.count > 0) *sum += *throughput * gl_sprite_glow(world, ray, hit.t) * frame->glow;
        if (hit.primitive == GL_NONE) return;
        gl_surface surface = gl_surface_at(world, world->ghosts, ray, hit);
        float3 tint = gl_load(world->materials[surface.material].color) * surface.tint;
        gl_ghost_look shade = gl_ghost_shade(gl_min(fabs(gl_dot(ray.direction, surface.normal)), 1.0f));
        *sum += *throughput * tint * (shade.brightness * frame->glow);
        *throughput *= 1.0f - shade.opacity;
        ray.t_min = hit.t;
        ray.after = hit.primitive;
    } while (gl_max_element(*throughput) > GL_FAINTEST);
}
