// The mirror of core/src/raster/circle.rs.

typedef struct {
    uint segments;
    float radius;
} gl_circle;

kernel void gl_fill_circle(gl_circle circle, global gl_vec3 *restrict positions, global gl_vec3 *restrict colors) {
    uint at = get_global_id(0);
    if (at >= circle.segments) return;
    float t = (float)at / (float)circle.segments;
    float2 turn = gl_sin_cos(t * GL_TAU);
    if (positions) positions[at] = gl_store((float3)(turn.yx * circle.radius, 0.0f));
    if (colors) colors[at] = gl_store((float3)((turn.yx + 1.0f) * 0.5f, t));
}
