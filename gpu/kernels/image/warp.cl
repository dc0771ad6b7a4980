// The mirror of core/src/image/warp.rs.

typedef struct {
    float origin[2], step_x[2], step_y[2], middle[2];
    uint bilinear, clips;
} gl_warp;

GL_INLINE uint gl_locate(float place, uint side, bool bilinear, float *share) {
    place = gl_min(gl_max(place, 0.0f), (float)side - 1.0f);
    uint pixel = bilinear ? min((uint)place, max(side, 2u) - 2) : (uint)(place + 0.5f);
    *share = place - (float)pixel;
    return pixel;
}

GL_INLINE uint4 gl_mix_bytes(uint4 a, uint4 b, uint share) { return a * (256 - share) + b * share; }

GL_INLINE uint4 gl_blend_bytes(uint4 a, uint4 b, uint4 c, uint4 d, float right, float down) {
    uint across = (uint)(right * 256.0f + 0.5f), lower = (uint)(down * 65535.0f + 0.5f);
    uint4 top = gl_mix_bytes(a, b, across), bottom = gl_mix_bytes(c, d, across);
    return ((top * (65535 - lower) >> 16) + (bottom * lower >> 16) + 129) >> 8;
}

GL_INLINE float4 gl_blend_term(float4 pixel, float weight) {
    return GL_ALPHA ? (float4)(pixel.xyz * (pixel.w * weight), pixel.w * weight) : pixel * weight;
}

kernel void gl_warp_image(global const gl_sample *restrict source, gl_shape shape, gl_warp warp,
                          global gl_sample *restrict target, uint width) {
    if (get_global_id(0) >= width) return;
    uint to = get_global_id(1) * width + get_global_id(0);
    float along = (float)(uint)get_global_id(0) - warp.middle[0], row = (float)(uint)get_global_id(1) - warp.middle[1];
    float x = along * warp.step_x[0] + (warp.origin[0] + warp.step_y[0] * row);
    float y = along * warp.step_x[1] + (warp.origin[1] + warp.step_y[1] * row);
    bool inside = (x >= -0.5f) & (x < (float)shape.width - 0.5f) & (y >= -0.5f) & (y < (float)shape.height - 0.5f);
    if (warp.clips && !inside) {
        gl_store_pixel(target, to, 0.0f);
        return;
    }
    float right, down;
    uint at = gl_locate(y, shape.height, warp.bilinear, &down) * shape.width + gl_locate(x, shape.width, warp.bilinear, &right);
    if (!warp.bilinear) {
        GL_WRITE(gl_sample, target, to, GL_READ(gl_sample, source, at));
        return;
    }
    uint next = shape.width > 1, below = at + (shape.height > 1 ? shape.width : 0);
#if GL_DEPTH == GL_U8 && !GL_ALPHA
    uint4 a = convert_uint4(GL_READ(uchar, source, at)), b = convert_uint4(GL_READ(uchar, source, at + next));
    uint4 c = convert_uint4(GL_READ(uchar, source, below)), d = convert_uint4(GL_READ(uchar, source, below + next));
    GL_WRITE(uchar, target, to, convert_uchar4(gl_blend_bytes(a, b, c, d, right, down)));
#else
    float4 a = gl_blend_term(gl_load_pixel(source, at), (1.0f - right) * (1.0f - down));
    float4 b = gl_blend_term(gl_load_pixel(source, at + next), right * (1.0f - down));
    float4 c = gl_blend_term(gl_load_pixel(source, below), (1.0f - right) * down);
    float4 d = gl_blend_term(gl_load_pixel(source, below + next), right * down);
    gl_store_pixel(target, to, gl_unweigh((a + b) + (c + d)));
#endif
}
