// The ghost scene with OpenCL's own built-ins and default options.

float wave(float x) {
    float centred = x - 2.0f * rint(x * 0.5f);
    return centred * 4.0f * (1.0f - fabs(centred));
}

uint hash(uint x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

kernel void ghost(global uint *pixels, float3 to_center, float pitch, float halo, float drift, float star_radius) {
    uint x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float3 d = normalize((float3)((x + 0.5f - width * 0.5f) * pitch, (height * 0.5f - y - 0.5f) * pitch, -1.0f));
    float3 gap = to_center - d * dot(to_center, d);
    float nearest2 = dot(gap, gap) / 6.25f, beyond = max(nearest2 - 1.0f, 0.0f);
    float fade = 1.0f / (1.0f + beyond * 2.5f), edge = max(1.0f - beyond * 30.0f, 0.0f);
    float fresnel = 1.0f, glow = 1.0f;
    if (nearest2 < 1.0f) {
        float cosine = sqrt(1.0f - nearest2);
        fresnel = pow(1.0f - cosine, 2.5f);
        glow = exp(-cosine);
    }
    float swirl = wave(dot(d, (float3)(1.1f, 0.9f, 0.7f)) + drift);
    float curl = wave(dot(d, (float3)(2.3f, -1.7f, -1.3f)) + swirl * 0.25f - drift);
    float wisps = wave(d.y * 3.1f + swirl * 0.3f + curl * 0.22f + drift) * 0.2f + curl * 0.1f;
    float depth = max(0.5f - d.y * 0.8f + wisps * 0.6f, 0.0f), fog = depth * depth;
    float3 p = d * 44.0f + 64.5f;
    uint3 cell = convert_uint3(p);
    float4 star = convert_float4(as_uchar4(hash(cell.x | cell.y << 8 | cell.z << 16))) / 255.0f;
    float3 offset = p - convert_float3(cell) - (star.xyz * 0.5f + 0.25f);
    float spot = max(1.0f - dot(offset, offset) / (star_radius * star_radius), 0.0f) * star.w;
    float stars = spot * spot * (0.07f / star_radius) * max(1.0f - fog, 0.0f);
    float3 background = (float3)(0.075f, 0.125f, 0.2f) * (fog * (0.75f + fade * halo * 1.6f))
                      + (float3)(0.7f, 0.82f, 1.0f) * stars + (float3)(0.008f, 0.014f, 0.034f);
    float opacity = 0.12f + 0.8f * fresnel, cover = edge * edge;
    float3 color = background * (1.0f - opacity * cover) + (float3)(0.55f, 0.85f, 1.0f) * ((opacity + 0.25f * glow) * cover)
                 + (float3)(0.12f, 0.42f, 1.0f) * (fresnel * (fade * 0.3f + fade * fade * fade * fade * 0.7f) * halo);
    color += (int)(x * 0xc13fa9a9u + y * 0x91e10da5u) * (0.99f / 255.0f / 4294967296.0f);
    uint3 bytes = convert_uint3(clamp(color, 0.0f, 1.0f) * 255.0f + 0.5f);
    pixels[y * width + x] = 0xff000000u | bytes.x << 16 | bytes.y << 8 | bytes.z;
}
