// The mirror of core/src/mesh/instance.rs. An instance is two uint4.

typedef struct {
    float3 position, tint, axis;
    float scale, real, twice_inverse_length2;
    uint first_vertex;
} gl_instance;

GL_INLINE gl_instance gl_unpack_instance(global const uint4 *instances, uint index) {
    uint4 place = instances[2 * index], rest = instances[2 * index + 1];
    gl_instance made;
    made.position = as_float4(place).xyz;
    made.scale = as_float(place.w);
    made.axis = convert_float3(as_int3((uint3)(rest.x << 16, rest.x & 0xffff0000u, rest.y << 16)));
    made.real = (float)as_int(rest.y & 0xffff0000u);
    made.twice_inverse_length2 = 2.0f / (gl_dot(made.axis, made.axis) + made.real * made.real);
    made.tint = gl_from_bytes(rest.z) * gl_from_bytes(rest.z);
    made.first_vertex = rest.w;
    return made;
}

GL_INLINE float3 gl_turn(gl_instance instance, float3 v) {
    float3 t = gl_cross(instance.axis, v) * instance.twice_inverse_length2;
    return v + t * instance.real + gl_cross(instance.axis, t);
}
