// The mirror of core/src/image/sample.rs. A program is built for one depth and set of channels.
// A pixel is held in a vector of four, with any alpha in w.

#define GL_U8 0u
#define GL_U16 1u
#define GL_F32 2u

#define GL_DEPTH (GL_VARIANT & 3u)
#define GL_CHANNELS (GL_VARIANT >> 2 & 7u)
#define GL_ALPHA (GL_VARIANT >> 5 & 1u)
#define GL_CHOICE (GL_VARIANT >> 6 & 1u)

#define GL_PASTE(a, b) a##b
#define GL_JOIN(a, b) GL_PASTE(a, b)

#if GL_DEPTH == GL_U8
#define gl_sample uchar
#define GL_ONE 255.0f
#elif GL_DEPTH == GL_U16
#define gl_sample ushort
#define GL_ONE 65535.0f
#else
#define gl_sample float
#define GL_ONE 1.0f
#endif

typedef struct {
    uint width, height;
} gl_shape;

// Reads and writes pixel `at` of an array of `Type`.
#if GL_CHANNELS == 4
#define GL_READ(Type, array, at) (((global const GL_JOIN(Type, 4) *)(array))[at])
#define GL_WRITE(Type, array, at, pixel) (((global GL_JOIN(Type, 4) *)(array))[at] = (pixel))
#elif GL_CHANNELS == 3
#define GL_READ(Type, array, at) ((GL_JOIN(Type, 4))(vload3(at, array), 0))
#define GL_WRITE(Type, array, at, pixel) vstore3((pixel).xyz, at, array)
#elif GL_CHANNELS == 2
#define GL_READ(Type, array, at) (((global const GL_JOIN(Type, 2) *)(array))[at].xxxy)
#define GL_WRITE(Type, array, at, pixel) (((global GL_JOIN(Type, 2) *)(array))[at] = (pixel).xw)
#else
#define GL_READ(Type, array, at) ((GL_JOIN(Type, 4))((array)[at]))
#define GL_WRITE(Type, array, at, pixel) ((array)[at] = (pixel).x)
#endif

#define gl_to_samples GL_JOIN(convert_, GL_JOIN(gl_sample, 4))

GL_INLINE float4 gl_load_pixel(global const gl_sample *image, uint at) {
    return convert_float4(GL_READ(gl_sample, image, at));
}

GL_INLINE float4 gl_round_samples(float4 values, float one) {
    values = select((float4)(0.0f), values, values > 0.0f);
    return select((float4)(one), values, values < one) + 0.5f;
}

GL_INLINE float4 gl_one_nan(float4 values) {
    return select((float4)(as_float(0x7fc00000u)), values, values == values);
}

GL_INLINE void gl_store_pixel(global gl_sample *image, uint at, float4 values) {
    values = GL_DEPTH == GL_F32 ? gl_one_nan(values) : gl_round_samples(values, GL_ONE);
    GL_WRITE(gl_sample, image, at, gl_to_samples(values));
}

GL_INLINE float4 gl_weigh(float4 pixel) {
    return GL_ALPHA ? (float4)(pixel.xyz * pixel.w, pixel.w) : pixel;
}

GL_INLINE float4 gl_unweigh(float4 pixel) {
    if (!GL_ALPHA) return pixel;
    return (float4)(pixel.w == 0.0f ? (float3)(0.0f) : pixel.xyz / pixel.w, pixel.w);
}
