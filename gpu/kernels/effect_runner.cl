// Calls a user's effect for each sample. The effect's source follows this file.

typedef struct {
    gl_pixel_rays rays;
    float time, glow, sliders[GL_SLIDERS];
} gl_effect_frame;

typedef struct {
    // In pixels, from the top left.
    float2 position, size;
    // From the centre, Y up, -1 to 1 over the height.
    float2 uv;
    // The orbiting camera's ray, of unit direction.
    float3 origin, direction;
    float time, glow, sliders[GL_SLIDERS];
} gl_pixel;

float3 effect(gl_pixel pixel);

kernel void gl_run_effect(gl_effect_frame frame, uint width, uint height, uint samples,
                          global uint *pixels) {
    uint index = get_global_id(0);
    if (index >= width * height) return;
    gl_pixel pixel;
    pixel.size = (float2)((float)width, (float)height);
    pixel.origin = gl_load(frame.rays.origin);
    pixel.time = frame.time;
    pixel.glow = frame.glow;
    for (int slider = 0; slider < GL_SLIDERS; slider++) pixel.sliders[slider] = frame.sliders[slider];
    float2 corner = (float2)((float)(index % width), (float)(index / width));
    float3 sum = 0.0f;
    for (uint sample = 0; sample < samples; sample++) {
        pixel.position = corner + gl_pixel_jitter(gl_item_key(0, index), sample);
        pixel.uv = (pixel.position * 2.0f - pixel.size) / pixel.size.y * (float2)(1.0f, -1.0f);
        pixel.direction = gl_pixel_direction(frame.rays, pixel.position.x, pixel.position.y);
        sum += effect(pixel);
    }
    pixels[index] = gl_pack_pixel(gl_encode_srgb(sum * (1.0f / (float)samples)));
}
