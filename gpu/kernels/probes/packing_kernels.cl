// Batches of both packings, one coefficient to a thread.

#define GL_PACKING_KERNEL(name, From, To) kernel void name(global const From *restrict from, uint count, global To *restrict to)

GL_PACKING_KERNEL(gl_pack_36, gl_vec3, uint) {
    uint at = get_global_id(0);
    if (at < count) to[at] = gl_pack_word(gl_load(from[at - at % 9]), gl_load(from[at]), at % 9);
}

GL_PACKING_KERNEL(gl_unpack_36, uint, gl_vec3) {
    uint at = get_global_id(0);
    if (at >= count) return;
    float3 energy = gl_energy(from + at - at % 9);
    to[at] = gl_store(at % 9 == 0 ? energy : gl_ratios(from[at]) * energy);
}

GL_PACKING_KERNEL(gl_pack_12, gl_vec3, uchar) {
    uint at = get_global_id(0);
    if (at >= count) return;
    float3 color = gl_max3(gl_load(from[at - at % 9]), 0.0f), value = gl_load(from[at]);
    uint exponent = gl_shared_exponent(color);
    to += (size_t)(at / 9) * 12;
    if (at % 9 == 0) vstore4(convert_uchar4((uint4)(gl_quantize(color / as_float(exponent << 23), 255.0f), exponent)), 0, to);
    else to[3 + at % 9] = gl_ratio(value.x + value.y + value.z, color.x + color.y + color.z, 254.0f).x;
}

GL_PACKING_KERNEL(gl_unpack_12, uchar, gl_vec3) {
    uint at = get_global_id(0);
    if (at >= count) return;
    from += (size_t)(at / 9) * 12;
    float3 energy = convert_float3(vload3(0, from)) / 255.0f * as_float((uint)from[3] << 23);
    to[at] = gl_store(at % 9 == 0 ? energy : energy * (((float)from[3 + at % 9] - 127.0f) * (GL_MOST_RATIO / 127.0f)));
}
