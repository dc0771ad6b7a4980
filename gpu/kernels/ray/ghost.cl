// The ghost material: the mirror of the first part of core/src/ray/ghost.rs.

typedef struct {
    float fresnel, opacity, brightness;
} gl_ghost_look;

GL_INLINE gl_ghost_look gl_ghost_shade(float cosine) {
    float grazing = 1.0f - cosine;
    float fresnel = grazing * grazing * sqrt(grazing);
    float opacity = 0.12f + 0.8f * fresnel;
    gl_ghost_look shade = {fresnel, opacity, opacity + 0.25f * gl_exp(-cosine)};
    return shade;
}
