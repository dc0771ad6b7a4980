// The mirror of core/src/ray/camera.rs. It needs math.cl.

#ifndef GL_CAMERA_CL
#define GL_CAMERA_CL

typedef struct {
    gl_vec3 origin, forward, step_x, step_y;
    float half_width, half_height;
} gl_pixel_rays;

GL_INLINE float3 gl_pixel_direction(gl_pixel_rays rays, float x, float y) {
    float3 row = gl_load(rays.step_y) * (y - rays.half_height) + gl_load(rays.forward);
    return gl_normalize(gl_load(rays.step_x) * (x - rays.half_width) + row);
}

#endif
