// The tracer's data: the mirror of the structs in core/src/ray/trace.

#define GL_EVERY_FEATURE GL_VARIANT
#define GL_TOON 1u
#define GL_DIRECTIONAL 0u
#define GL_FALLING_OFF 2u

typedef struct {
    gl_vec3 color;
    uint shading;
    gl_vec3 mirror;
    float roughness;
    gl_vec3 emission;
    float gloss;
    uint texture;
} gl_material;

typedef struct {
    gl_vec3 vector;
    uint kind;
    gl_vec3 color;
    float radius;
} gl_light;

typedef struct {
    uint first, width, height, wrap[2], smooth;
} gl_texture;

typedef struct {
    gl_vec3 normal, color;
    float u, v;
} gl_attributes;

typedef struct {
    gl_vec3 zenith, horizon, ground;
} gl_sky;

typedef struct {
    gl_pixel_rays rays;
    gl_sky sky;
    float ambient, fog, glow, outline;
    uint bounces, srgb, draft, samples_done, samples, width, height;
} gl_trace_frame;

typedef struct {
    gl_tree tree;
    global const uint *triangles;
    global const gl_attributes *attributes;
    global const uint *materials;
} gl_shapes;

#define GL_SHAPES_PARAMETERS(name)                                                                \
    GL_TREE_PARAMETERS(name), global const uint *restrict name##_triangles,                       \
        global const gl_attributes *restrict name##_attributes,                                   \
        global const uint *restrict name##_materials
#define GL_SHAPES(name) {GL_TREE(name), name##_triangles, name##_attributes, name##_materials}

typedef struct {
    gl_shapes solids, ghosts;
    gl_tree sprites;
    global const gl_vec3 *sprite_colors;
    global const gl_material *materials;
    global const gl_texture *textures;
    global const uchar4 *texels;
    global const float *srgb_table;
    global const gl_vec3 *environment;
    uint map_width, map_height;
    global const gl_light *lights;
    uint light_count;
} gl_world;

// Which pixel, sample and hit along the path is being shaded.
typedef struct {
    uint x, y, key, sample, bounce;
} gl_step;

#define GL_ROUGHNESS_DRAW 0u
#define GL_AMBIENT_DRAW 4u
#define GL_LIGHT_DRAW 6u

GL_INLINE uint gl_step_key(gl_step at) { return gl_draw_bits(at.key, 16 + at.sample * 32 + at.bounce); }

GL_INLINE float3 gl_sky_color(gl_sky sky, float3 direction) {
    float3 pole = direction.y > 0.0f ? gl_load(sky.zenith) : gl_load(sky.ground);
    return (pole - gl_load(sky.horizon)) * sqrt(fabs(direction.y)) + gl_load(sky.horizon);
}

GL_INLINE gl_ray gl_camera_ray(const gl_trace_frame *frame, gl_step at, float right, float down) {
    float2 jitter = gl_pixel_jitter(at.key, at.sample);
    float x = (float)at.x + jitter.x + right, y = (float)at.y + jitter.y + down;
    return gl_ray_from(gl_load(frame->rays.origin), gl_pixel_direction(frame->rays, x, y));
}
