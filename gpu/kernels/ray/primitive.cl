// The mirror of core/src/ray/primitive.rs.

#define GL_TRIANGLE_MARGIN 0x1p-20f
#define GL_BOX_MARGIN 0x1p-18f
#define GL_MAX_COORDINATE 1e12f
#define GL_NONE 0xffffffffu

typedef struct {
    float3 origin, direction;
    float t_min;
    uint after;
} gl_ray;

typedef struct {
    float t;
    uint primitive;
    float u, v;
} gl_hit;

GL_INLINE gl_ray gl_ray_from(float3 origin, float3 direction) {
    gl_ray ray = {origin, direction, 0.0f, GL_NONE};
    return ray;
}

GL_INLINE bool gl_valid(gl_ray ray, float t_max) {
    float3 origin = fabs(ray.origin), direction = fabs(ray.direction), sum = origin + direction;
    return (sum.x + sum.y + sum.z < INFINITY)
         & (gl_max_element(gl_max3(origin, direction)) <= GL_MAX_COORDINATE)
         & (gl_max_element(direction) >= 1.0f / GL_MAX_COORDINATE) & (ray.t_min <= t_max);
}

// The direction with tiny components raised, so that its inverse is finite.
GL_INLINE float3 gl_invertible_direction(float3 d) {
    float tiny = gl_max_element(fabs(d)) * 1e-12f;
    return (float3)(fabs(d.x) < tiny ? tiny : d.x, fabs(d.y) < tiny ? tiny : d.y,
                    fabs(d.z) < tiny ? tiny : d.z);
}

GL_INLINE gl_hit gl_no_hit(float t_max) {
    gl_hit hit = {t_max, GL_NONE, 0.0f, 0.0f};
    return hit;
}

GL_INLINE void gl_offer(gl_hit *best, gl_ray ray, gl_hit found) {
    bool within = (found.t > ray.t_min) | ((found.t == ray.t_min) & (found.primitive > ray.after));
    bool nearer = (found.t < best->t) | ((found.t == best->t) & (found.primitive < best->primitive));
    if (within & nearer) *best = found;
}

typedef struct {
    float t, distance2, radius2;
} gl_approach;

GL_INLINE gl_approach gl_test_sphere(gl_ray ray, float inverse_length2, float4 sphere) {
    float3 to_center = sphere.xyz - ray.origin;
    float t = gl_dot(to_center, ray.direction) * inverse_length2;
    float3 gap = to_center - ray.direction * t;
    gl_approach approach = {t, gl_dot(gap, gap), sphere.w * sphere.w};
    return approach;
}

GL_INLINE void gl_offer_sphere(gl_hit *best, gl_ray ray, float inverse_length2, float lowest,
                               float4 sphere, uint id) {
    gl_approach approach = gl_test_sphere(ray, inverse_length2, sphere);
    if (!(approach.distance2 < approach.radius2)) return;
    float half_chord = sqrt((approach.radius2 - approach.distance2) * inverse_length2);
    float entry = approach.t - half_chord;
    gl_hit found = {entry > lowest ? entry : approach.t + half_chord, id, 0.0f, 0.0f};
    gl_offer(best, ray, found);
}

typedef struct {
    bool along_x, along_y;
    float3 origin, inverse;
    float shear_x, shear_y;
} gl_triangle_ray;

GL_INLINE float3 gl_rotate(gl_triangle_ray ray, float3 v) {
    return ray.along_x ? v.yzx : ray.along_y ? v.zxy : v;
}

GL_INLINE gl_triangle_ray gl_triangle_ray_of(gl_ray ray, float3 inverse) {
    float3 d = fabs(ray.direction);
    gl_triangle_ray made;
    made.along_x = (d.x > d.y) & (d.x > d.z);
    made.along_y = !made.along_x & (d.y > d.z);
    float3 direction = gl_rotate(made, ray.direction);
    made.origin = gl_rotate(made, ray.origin);
    made.inverse = gl_rotate(made, inverse);
    made.shear_x = direction.x * made.inverse.z;
    made.shear_y = direction.y * made.inverse.z;
    return made;
}

GL_INLINE void gl_offer_triangle(gl_hit *best, gl_ray ray, gl_triangle_ray sheared, float3 a,
                                 float3 b, float3 c, uint id) {
    a = gl_rotate(sheared, a) - sheared.origin;
    b = gl_rotate(sheared, b) - sheared.origin;
    c = gl_rotate(sheared, c) - sheared.origin;
    float ax = a.x - sheared.shear_x * a.z, ay = a.y - sheared.shear_y * a.z;
    float bx = b.x - sheared.shear_x * b.z, by = b.y - sheared.shear_y * b.z;
    float cx = c.x - sheared.shear_x * c.z, cy = c.y - sheared.shear_y * c.z;
    float3 areas = (float3)(cx * by - cy * bx, ax * cy - ay * cx, bx * ay - by * ax);
    if (!((gl_min_element(areas) >= 0.0f) | (gl_max_element(areas) <= 0.0f))) return;

    float area = areas.x + areas.y + areas.z;
    float u = areas.y / area, v = areas.z / area;
    float t = (a.z + u * (b.z - a.z) + v * (c.z - a.z)) * sheared.inverse.z;
    float3 low = gl_min3(gl_min3(a, b), c), high = gl_max3(gl_max3(a, b), c);
    float margin = gl_max_element(gl_max3(high, -low)) * GL_TRIANGLE_MARGIN;
    float3 t_low = (low - margin) * sheared.inverse, t_high = (high + margin) * sheared.inverse;
    float entry = gl_max_element(gl_min3(t_low, t_high));
    float leave = gl_min_element(gl_max3(t_low, t_high));
    gl_hit found = {gl_min(gl_max(t, entry), leave), id, u, v};
    if ((area != 0.0f) & (entry <= leave)) gl_offer(best, ray, found);
}
