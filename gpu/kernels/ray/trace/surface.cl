// The mirror of core/src/ray/trace/surface.rs.

typedef struct {
    float3 position, shadow_position, face_normal, normal, tint;
    uint material;
} gl_surface;

GL_INLINE float3 gl_interpolate(float3 a, float3 b, float3 c, gl_hit hit) {
    return a + (b - a) * hit.u + (c - a) * hit.v;
}

GL_INLINE float3 gl_rise_to_tangent(float3 point, float3 corner, float3 normal) {
    return normal * gl_max(gl_dot(corner - point, normal), 0.0f);
}

GL_INLINE float3 gl_facing(float3 normal, float3 direction) {
    return gl_dot(normal, direction) > 0.0f ? -normal : normal;
}

GL_INLINE void gl_set_sphere_surface(gl_surface *surface, gl_shapes shapes, gl_ray ray, gl_hit hit) {
    float4 sphere = shapes.tree.spheres[hit.primitive];
    float3 outward = gl_normalize_or(ray.origin - sphere.xyz + ray.direction * hit.t, -ray.direction);
    float3 normal = gl_facing(outward, ray.direction);
    float lift = (gl_max_element(fabs(sphere.xyz)) + sphere.w) * GL_TRIANGLE_MARGIN;
    surface->position = surface->shadow_position = sphere.xyz + outward * sphere.w + normal * lift;
    surface->face_normal = surface->normal = normal;
    surface->tint = 1.0f;
}

GL_INLINE void gl_set_triangle_surface(gl_surface *surface, const gl_world *world, gl_shapes shapes,
                                       gl_ray ray, gl_hit hit) {
    uint first = 3 * (hit.primitive - shapes.tree.sphere_count);
    global const float4 *corners = shapes.tree.corners + first;
    float3 a = corners[0].xyz, b = corners[1].xyz, c = corners[2].xyz;
    gl_attributes at_a = shapes.attributes[shapes.triangles[first]];
    gl_attributes at_b = shapes.attributes[shapes.triangles[first + 1]];
    gl_attributes at_c = shapes.attributes[shapes.triangles[first + 2]];

    float3 face_normal = gl_facing(gl_normalize_or(gl_cross(b - a, c - a), -ray.direction), ray.direction);
    float lift = gl_max_element(gl_max3(gl_max3(fabs(a), fabs(b)), fabs(c))) * (2.0f * GL_TRIANGLE_MARGIN);
    float3 point = gl_interpolate(a, b, c, hit);
    float3 na = gl_load(at_a.normal), nb = gl_load(at_b.normal), nc = gl_load(at_c.normal);
    if (gl_dot(gl_interpolate(na, nb, nc, hit), face_normal) < 0.0f) {
        na = -na;
        nb = -nb;
        nc = -nc;
    }
    float3 rise = gl_interpolate(gl_rise_to_tangent(point, a, na), gl_rise_to_tangent(point, b, nb),
                                 gl_rise_to_tangent(point, c, nc), hit);
    surface->position = point + face_normal * lift;
    surface->shadow_position = surface->position + rise;
    surface->face_normal = face_normal;
    surface->normal = gl_normalize_or(gl_interpolate(na, nb, nc, hit), face_normal);
    surface->tint = gl_interpolate(gl_load(at_a.color), gl_load(at_b.color), gl_load(at_c.color), hit);

    uint texture = world->materials[surface->material].texture;
    if (texture == GL_NONE) return;
    float3 uv = gl_interpolate((float3)(at_a.u, at_a.v, 0.0f), (float3)(at_b.u, at_b.v, 0.0f),
                               (float3)(at_c.u, at_c.v, 0.0f), hit);
    surface->tint *= gl_sample_texture(world, world->textures[texture], uv.xy);
}

GL_INLINE gl_surface gl_surface_at(const gl_world *world, gl_shapes shapes, gl_ray ray, gl_hit hit) {
    gl_surface surface;
    surface.material = shapes.materials[hit.primitive];
    if (!GL_EVERY_FEATURE || hit.primitive < shapes.tree.sphere_count)
        gl_set_sphere_surface(&surface, shapes, ray, hit);
    else
        gl_set_triangle_surface(&surface, world, shapes, ray, hit);
    return surface;
}
