// The mirror of core/src/raster/clip.rs.

#define GL_MOST_CORNERS 8u

GL_INLINE float gl_inside_by(uint plane, float4 c) {
    float side = plane < 3 ? c.x : c.y;
    return plane == 0 ? c.w - c.z : plane & 1 ? c.w * GL_GUARD + side : c.w * GL_GUARD - side;
}

// Replaces three corners with the visible polygon, and returns its number of corners.
static uint gl_clip_triangle(float4 *polygon) {
    uint count = all(isfinite(polygon[0]) & isfinite(polygon[1]) & isfinite(polygon[2])) ? 3 : 0;
    for (uint plane = 0; plane < 5; plane++) {
        float4 old[GL_MOST_CORNERS];
        uint old_count = count;
        for (uint index = 0; index < old_count; index++) old[index] = polygon[index];
        count = 0;
        for (uint index = 0; index < old_count; index++) {
            float4 here = old[index], next = old[index + 1 < old_count ? index + 1 : 0];
            bool here_inside = gl_inside_by(plane, here) >= 0.0f;
            if (here_inside && count < GL_MOST_CORNERS) polygon[count++] = here;
            if (here_inside == (gl_inside_by(plane, next) >= 0.0f) || count == GL_MOST_CORNERS) continue;
            float4 from = here_inside ? here : next, to = here_inside ? next : here;
            float share = gl_inside_by(plane, from) / (gl_inside_by(plane, from) - gl_inside_by(plane, to));
            polygon[count++] = from + (to - from) * share;
        }
    }
    return count;
}
