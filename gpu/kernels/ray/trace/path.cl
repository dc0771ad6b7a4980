// The mirror of core/src/ray/trace/path.rs and tile.rs, one pixel to a thread.

GL_INLINE void gl_trace_path(const gl_world *world, const gl_trace_frame *frame, gl_step at, float3 *sum) {
    gl_ray ray = gl_camera_ray(frame, at, 0.0f, 0.0f);
    float3 throughput = 1.0f;
    for (;; at.bounce++) {
        gl_hit hit = gl_trace_solids(world, GL_CLOSEST, ray, INFINITY);
#if GL_EVERY_FEATURE
        if (world->ghosts.tree.count + world->sprites.count > 0)
            gl_cross_veils(world, frame, ray, hit.t, &throughput, sum);
#endif
        bool missed = hit.primitive == GL_NONE;
        if (frame->fog > 0.0f || missed) {
            float clear = missed ? 0.0f : gl_exp(hit.t * -frame->fog);
            *sum += throughput * gl_background(world, frame, ray.direction) * (1.0f - clear);
            throughput *= clear;
        }
        if (missed) return;

        gl_surface surface = gl_surface_at(world, world->solids, ray, hit);
        global const gl_material *material = world->materials + surface.material;
        *sum += throughput * gl_load(material->emission) * frame->glow;
        float cosine = -gl_dot(ray.direction, surface.normal);
        float grazing = 1.0f - gl_saturate(cosine);
        float sheen = (grazing * grazing) * (grazing * grazing) * grazing * material->gloss;
        float3 weight = throughput * gl_load(material->color) * surface.tint * (1.0f - sheen);
        if (gl_max_element(weight) > 0.0f) {
            float3 light = gl_direct_light(world, frame, surface, at);
            if (GL_EVERY_FEATURE && material->shading == GL_TOON)
                light = gl_toon_light(world, frame, surface, at, light);
            else if (frame->ambient > 0.0f)
                light += gl_ambient_light(world, frame, surface, at);
            *sum += weight * light;
        }

        throughput *= gl_load(material->mirror) * (1.0f - sheen) + sheen;
        if (at.bounce == frame->bounces || !(gl_max_element(throughput) > GL_FAINTEST)) return;
        float3 direction = ray.direction + surface.normal * (cosine * 2.0f);
        if (material->roughness > 0.0f)
            direction += gl_gaussian_vector(gl_step_key(at), GL_ROUGHNESS_DRAW) * material->roughness;
        float below = gl_min(gl_dot(direction, surface.face_normal), 0.0f);
        ray = gl_ray_from(surface.position, gl_normalize(direction - surface.face_normal * (below * 2.0f)));
    }
}

// Consecutive work items fill square tiles, so that neighbours walk the tree together.
kernel void gl_render(GL_SHAPES_PARAMETERS(solids), GL_SHAPES_PARAMETERS(ghosts),
                      GL_TREE_PARAMETERS(sprites), global const gl_vec3 *restrict sprite_colors,
                      global const gl_material *restrict materials,
                      global const gl_texture *restrict textures, global const uchar4 *restrict texels,
                      global const float *restrict srgb_table, global const gl_vec3 *restrict environment,
                      uint2 map_size, global const gl_light *restrict lights,
                      uint light_count, gl_trace_frame frame, global gl_vec3 *restrict sums,
                      global uint *restrict pixels) {
    uint item = get_global_id(0), tile = item / (GL_TILE * GL_TILE);
    uint tiles_across = (frame.width + GL_TILE - 1) / GL_TILE;
    uint x = tile % tiles_across * GL_TILE + item % GL_TILE;
    uint y = tile / tiles_across * GL_TILE + item / GL_TILE % GL_TILE;
    if (x >= frame.width || y >= frame.height) return;

    gl_world world = {GL_SHAPES(solids), GL_SHAPES(ghosts), GL_TREE(sprites), sprite_colors, materials,
                      textures, texels, srgb_table, environment, map_size.x, map_size.y, lights, light_count};
    uint pixel = y * frame.width + x, end = frame.samples_done + frame.samples;
    float3 sum = frame.samples_done > 0 ? gl_load(sums[pixel]) : (float3)(0.0f);
    for (uint sample = frame.samples_done; sample < end; sample++) {
        gl_step at = {x, y, gl_item_key(0, pixel), sample, 0};
        gl_trace_path(&world, &frame, at, &sum);
    }
    if (sums) sums[pixel] = gl_store(sum);
    float3 color = sum * (1.0f / (float)end);
    pixels[pixel] = gl_pack_pixel(frame.srgb ? gl_encode_srgb(color) : color);
}
