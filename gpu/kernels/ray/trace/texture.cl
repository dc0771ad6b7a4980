// The mirror of core/src/ray/trace/texture.rs.

#define GL_WRAP_CLAMP 1u
#define GL_WRAP_MIRROR 2u

GL_INLINE int gl_locate_texel(float coordinate, uint size, uint smooth, float *fraction) {
    float place = coordinate * (float)size - (smooth ? 0.5f : 0.0f);
    place = gl_min(gl_max(place, -1e9f), 1e9f);
    int texel = (int)place - ((float)(int)place > place ? 1 : 0);
    *fraction = smooth ? place - (float)texel : 0.0f;
    return texel;
}

GL_INLINE uint gl_wrap_texel(int texel, int size, uint wrap) {
    if (wrap == GL_WRAP_CLAMP) return clamp(texel, 0, size - 1);
    int period = wrap == GL_WRAP_MIRROR ? 2 * size : size;
    int place = texel % period;
    place += place < 0 ? period : 0;
    return min(place, 2 * size - 1 - place);
}

GL_INLINE float3 gl_texel(const gl_world *world, gl_texture texture, int x, int y) {
    uint row = texture.first + gl_wrap_texel(y, texture.height, texture.wrap[1]) * texture.width;
    uchar4 bytes = world->texels[row + gl_wrap_texel(x, texture.width, texture.wrap[0])];
    return (float3)(world->srgb_table[bytes.x], world->srgb_table[bytes.y], world->srgb_table[bytes.z]);
}

GL_INLINE float3 gl_sample_texture(const gl_world *world, gl_texture texture, float2 uv) {
    float right, down;
    int x = gl_locate_texel(uv.x, texture.width, texture.smooth, &right);
    int y = gl_locate_texel(uv.y, texture.height, texture.smooth, &down);
    float3 a = gl_texel(world, texture, x, y), b = gl_texel(world, texture, x + 1, y);
    float3 c = gl_texel(world, texture, x, y + 1), d = gl_texel(world, texture, x + 1, y + 1);
    float3 top = a + (b - a) * right, bottom = c + (d - c) * right;
    return top + (bottom - top) * down;
}
