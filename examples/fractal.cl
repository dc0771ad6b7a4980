// A Julia set that breathes, lit as a relief. Run it with `ghostlight examples/fractal.cl`,
// then edit and save it.
//
// slider: zoom 0.5 8 1
// slider: hue 0 1 0

float3 palette(float x) {
    return 0.5f + 0.5f * (float3)(gl_sin_cos(GL_TAU * (x + 0.55f)).y, gl_sin_cos(GL_TAU * (x + 0.68f)).y,
                                  gl_sin_cos(GL_TAU * (x + 0.82f)).y);
}

float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

float3 effect(gl_pixel pixel) {
    // c wanders just outside the Mandelbrot set's main cardioid, where Julia sets are richest.
    float2 turn = gl_sin_cos(2.86f + 0.12f * gl_sin_cos(pixel.time * 0.1f).x).yx;
    float2 c = (turn * 0.5f - times(turn, turn) * 0.25f) * 1.022f;
    float2 z = pixel.uv / pixel.sliders[0], slope = (float2)(1.0f, 0.0f);

    for (int step = 0; step < 400; step++) {
        slope = 2.0f * times(z, slope);
        z = times(z, z) + c;
        float radius2 = z.x * z.x + z.y * z.y;
        if (radius2 < 1e4f) continue;

        float escape = (float)step + 4.0f - gl_log2(gl_log2(radius2));
        float2 outward = times(z, (float2)(slope.x, -slope.y));
        float3 normal = gl_normalize_or((float3)(outward, 0.0f), (float3)(0.0f));
        float relief = 0.72f + 0.28f * gl_dot(normal, (float3)(-0.6f, 0.8f, 0.0f));
        float3 color = palette(gl_log2(escape + 1.0f) * 0.24f + pixel.sliders[1]);
        return color * color * relief * (escape * escape / (escape * escape + 500.0f) * 1.3f * pixel.glow);
    }
    return (float3)(0.002f, 0.003f, 0.01f);
}
