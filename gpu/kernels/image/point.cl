// The mirror of core/src/image/point.rs.

#define GL_DECODE 1u
#define GL_ENCODE 2u

// Sixteen bytes to a thread; buffers are padded to allow it.
kernel void gl_invert(global const uint4 *restrict source, uint count, global uint4 *restrict target) {
    uint at = get_global_id(0);
    if (at >= count) return;
    uint4 words = source[at];
#if GL_DEPTH == GL_F32
    int4 is_alpha = GL_ALPHA ? (int4)(0, GL_CHANNELS == 2 ? -1 : 0, 0, -1) : (int4)(0);
    target[at] = as_uint4(gl_one_nan(select(1.0f - as_float4(words), as_float4(words), is_alpha)));
#else
    uint pixel_bits = GL_CHANNELS * 8 << GL_DEPTH;
    uint flips = !GL_ALPHA ? ~0u : pixel_bits == 16 ? 0x00ff00ffu : GL_DEPTH == GL_U8 ? 0x00ffffffu : 0x0000ffffu;
    uint even_flips = pixel_bits == 64 ? ~0u : flips;
    target[at] = words ^ (uint4)(even_flips, flips, even_flips, flips);
#endif
}

// `setting` is the transfer, plus four times the target's depth.
kernel void gl_convert(global const gl_sample *restrict source, gl_shape shape, uint setting,
                       global uchar *restrict target, uint width) {
    if (get_global_id(0) >= width) return;
    uint at = get_global_id(1) * width + get_global_id(0), transfer = setting & 3, depth = setting >> 2;
    if (transfer == 0 && depth == GL_DEPTH) {
        GL_WRITE(gl_sample, (global gl_sample *)target, at, GL_READ(gl_sample, source, at));
        return;
    }
    float4 v = gl_load_pixel(source, at) / GL_ONE;
    float alpha = v.w;
    if (transfer & GL_DECODE)
        v = (float4)(gl_srgb_to_linear(v.x), gl_srgb_to_linear(v.y), gl_srgb_to_linear(v.z), gl_srgb_to_linear(v.w));
    if (transfer & GL_ENCODE) v = (float4)(gl_encode_srgb(v.xyz), gl_linear_to_srgb(v.w));
    if (GL_ALPHA) v.w = alpha;
    if (depth == GL_U8)
        GL_WRITE(uchar, target, at, convert_uchar4(gl_round_samples(v * 255.0f, 255.0f)));
    else if (depth == GL_U16)
        GL_WRITE(ushort, (global ushort *)target, at, convert_ushort4(gl_round_samples(v * 65535.0f, 65535.0f)));
    else
        GL_WRITE(float, (global float *)target, at, gl_one_nan(v));
}

kernel void gl_display(global const gl_sample *restrict source, gl_shape shape, uint unused,
                       global uint *restrict target, uint width) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width) return;
    float4 v = gl_load_pixel(source, y * width + x) / GL_ONE;
    float alpha = GL_ALPHA ? gl_saturate(v.w) : 1.0f;
    float behind = ((x ^ y) & 8 ? 0.28f : 0.2f) * (1.0f - alpha);
    float3 color = (float3)(gl_saturate(v.x), gl_saturate(v.y), gl_saturate(v.z));
    target[y * width + x] = gl_pack_pixel(color * alpha + behind);
}
