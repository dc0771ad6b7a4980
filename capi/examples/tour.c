// A little of each family, checked against answers that are known.
//
//     cc tour.c $(pkg-config --cflags --libs ghostlight) -lm

#include <ghostlight.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define IN(array) ((GhlInput){array, COUNT(array), 0})
#define OUT(array) ((GhlOutput){array, COUNT(array), 0})
#define NOTHING ((GhlInput){0})
#define EXPECT(holds) expect(holds, #holds, __LINE__)
#define TRY(call) EXPECT((call) == GHL_STATUS_OK)

static void expect(bool holds, const char *what, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: %s; the last error is \"%s\"\n", line, what, ghl_last_error());
    exit(1);
}

static const GhlVec3 UP[] = {{0, 1, 0}};

static void rays(void) {
    GhlSphere spheres[] = {{{0, 0, -5}, 1}};
    GhlRay rays[] = {{{0, 0, 0}, 0, {0, 0, -1}, INFINITY}, {{0, 0, 0}, 0, {0, 1, 0}, INFINITY}};
    GhlHit hits[2];
    uint8_t blocked[2];
    GhlTree *tree;
    TRY(ghl_tree_new(NULL, IN(spheres), NOTHING, NOTHING, &tree));
    TRY(ghl_tree_closest(NULL, tree, IN(rays), OUT(hits)));
    TRY(ghl_tree_any(NULL, tree, IN(rays), OUT(blocked)));
    EXPECT(hits[0].t == 4 && hits[1].primitive == GHL_NONE && blocked[0] && !blocked[1]);
    spheres[0].center.z = -8;
    TRY(ghl_tree_refit(NULL, tree, IN(spheres), NOTHING, NOTHING));
    TRY(ghl_tree_closest_one(tree, &rays[0], &hits[0]));
    EXPECT(hits[0].t == 7);
    ghl_tree_free(tree);
}

static void harmonics(void) {
    GhlVec3 directions[256], light[256], lit[1];
    GhlHarmonics sh;
    float weight, basis[1][9];
    TRY(ghl_fibonacci(NULL, GHL_LATTICE_SPHERE, OUT(directions), &weight));
    for (size_t at = 0; at < COUNT(light); at++) light[at] = (GhlVec3){(1 + directions[at].x) * weight, 0, 0};
    TRY(ghl_sh_project_samples(NULL, 9, IN(directions), IN(light), &sh));
    TRY(ghl_sh_rotate(&sh, UP[0], (GhlVec3){-1, 0, 0}, (GhlVec3){0, 0, 1}));
    TRY(ghl_sh_irradiance(NULL, &sh, IN(UP), OUT(lit)));
    TRY(ghl_sh_basis(NULL, 9, IN(UP), OUT(basis)));
    EXPECT(fabsf(lit[0].x - 5.236f) < 0.01f && fabsf(basis[0][1] - 0.4886f) < 1e-4f);

    for (size_t at = 0; at < COUNT(light); at++) light[at] = (GhlVec3){1, 1, 1};
    TRY(ghl_sh_project_map(NULL, 16, 16, 8, (GhlInput){light, 128, 0}, &sh));
    EXPECT(fabsf(sh.coefficients[0].x - 3.5449f) < 1e-3f);
    TRY(ghl_sh_project_cube(NULL, 9, 4, (GhlInput){light, 96, 0}, &sh));
    TRY(ghl_sh_add_light(&sh, UP[0], (GhlVec3){50, 50, 50}));
    TRY(ghl_sh_dering(&sh));
    TRY(ghl_sh_flip_signs(&sh));
    TRY(ghl_sh_radiance(NULL, &sh, IN(UP), OUT(lit)));
    EXPECT(lit[0].x >= 0 && sh.coefficients[1].x < 0);
    EXPECT(ghl_random_unit(1, 2, 3) == (float)(ghl_random_bits(1, 2, 3) >> 8) / 16777216);
}

static void sky_and_probes(void) {
    GhlSky sky = ghl_sky_default();
    sky.cloud_cover = 0;
    GhlVec3 points[] = {{0, 0, 0}, {9, 0, 0}}, positions[2], zenith[1], sun, full;
    TRY(ghl_sky_radiance(NULL, &sky, points[0], IN(UP), OUT(zenith)));
    TRY(ghl_sky_sun(&sky, points[0], &sun));
    EXPECT(zenith[0].z > zenith[0].x && sun.x > sun.z);

    // The second point lies inside a boulder.
    GhlSphere boulder[] = {{points[1], 1}};
    GhlInstance things[] = {{.position = points[0]}, {.position = points[1]}};
    uint32_t bindings[2][4], mask[1];
    uint8_t lights[2][4];
    GhlPacked36 packed[2], again;
    GhlPacked12 small;
    GhlHarmonics sh;
    GhlTree *occluders;
    GhlProbes *probes;
    TRY(ghl_tree_new(NULL, IN(boulder), NOTHING, NOTHING, &occluders));
    TRY(ghl_probes_place(NULL, IN(points), OUT(positions)));
    TRY(ghl_probes_new(IN(positions), GHL_PROBE_UPDATES_TWO_TIERS, &probes));
    TRY(ghl_probes_bind(NULL, probes, occluders, IN(points), OUT(bindings)));
    TRY(ghl_probes_update(NULL, probes, occluders, &sky));
    TRY(ghl_probes_updated(probes, OUT(mask)));
    TRY(ghl_probes_light(NULL, probes, occluders, &sky, IN(things), IN(bindings), OUT(lights), &full));
    EXPECT(mask[0] == 3 && lights[0][2] > 50 && lights[0][3] == 255 && lights[1][2] + lights[1][3] == 0);
    TRY(ghl_probes_read(probes, OUT(packed)));
    TRY(ghl_unpack36(&packed[0], &sh));
    TRY(ghl_pack36(&sh, &again));
    EXPECT(memcmp(again, packed[0], sizeof again) == 0);
    float blue = sh.coefficients[0].z;
    TRY(ghl_pack12(&sh, &small));
    TRY(ghl_unpack12(&small, &sh));
    EXPECT(fabsf(sh.coefficients[0].z / blue - 1) < 0.01f);
    ghl_probes_free(probes);
    ghl_tree_free(occluders);
}

static void meshes(void) {
    uint32_t parents[] = {1, GHL_NONE};
    GhlVec3 transforms[2][4] = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 0}}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 2, 0}}};
    GhlBones *bones;
    TRY(ghl_bones_new(IN(parents), &bones));
    TRY(ghl_bones_to_world(bones, OUT(transforms)));
    ghl_bones_free(bones);

    float palette[][16] = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, transforms[0][3].y, 0, 1}};
    GhlInfluence influences[] = {{{0}, {1}}};
    GhlVec3 posed[1];
    GhlWeights *weights;
    TRY(ghl_weights_new(IN(influences), 1, &weights));
    TRY(ghl_skin(NULL, weights, IN(palette), IN(UP), NOTHING, OUT(posed), (GhlOutput){0}));
    EXPECT(posed[0].y == 4);
    ghl_weights_free(weights);

    GhlLodView view = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, {0, 0, 12}, 0.1f, 0};
    GhlInstance instances[] = {{.position = {0, 0, 0.5f}, .scale = 1}, {.position = {5, 0, 0.5f}, .scale = 1}};
    float thresholds[] = {0, 10, 20};
    uint8_t levels[] = {GHL_CULLED, GHL_CULLED};
    TRY(ghl_choose_levels(NULL, &view, IN(thresholds), IN(instances), OUT(levels)));
    EXPECT(levels[0] == 1 && levels[1] == GHL_CULLED);
}

static void overlaps(void) {
    GhlAabb2 boxes[] = {{{0, 0}, {2, 2}}, {{2, 0}, {4, 2}}, {{1, 1}, {3, 3}}};
    uint32_t pairs[2][2], ids[3];
    size_t count;
    GhlOverlaps *overlaps;
    TRY(ghl_overlaps_new(&overlaps));
    TRY(ghl_overlaps_update(NULL, overlaps, IN(boxes)));
    TRY(ghl_overlaps_pairs(NULL, overlaps, OUT(pairs), &count));
    EXPECT(count == 2 && pairs[1][0] == 1 && pairs[1][1] == 2);
    TRY(ghl_overlaps_query(overlaps, boxes[0], OUT(ids), &count));
    EXPECT(count == 2 && ids[1] == 2);
    EXPECT(ghl_overlaps_pairs(NULL, overlaps, (GhlOutput){pairs, 1, 0}, &count) == GHL_STATUS_FULL);
    ghl_overlaps_free(overlaps);
}

static void paths(void) {
    uint8_t costs[] = {1, 1, 1, 1};
    uint64_t lengths[4];
    GhlUVec2 cells[3], goals[] = {{1, 1}};
    GhlRoute route;
    GhlMap *map;
    GhlFinder *finder;
    TRY(ghl_map_new(2, 2, IN(costs), &map));
    TRY(ghl_map_set(map, (GhlUVec2){1, 0}, 0));
    TRY(ghl_finder_new(map, &finder));
    TRY(ghl_find_path(finder, map, 8, (GhlQuery){{0, 0}, goals[0]}, false, &route));
    TRY(ghl_path_cells(finder, OUT(cells)));
    TRY(ghl_distance_field(finder, map, 8, IN(goals), OUT(lengths)));
    EXPECT(route.length == 2 * GHL_STRAIGHT && route.cells == 3 && cells[1].y == 1);
    EXPECT(lengths[0] == route.length && lengths[1] == GHL_UNREACHABLE);
    ghl_finder_free(finder);
    ghl_map_free(map);
}

static void filters(void) {
    uint8_t from[] = {0, 0, 90, 0, 0}, to[5];
    GhlPixels source = {from, 5, 1, 0, GHL_PIXEL_CHANNELS_ONE, GHL_PIXEL_DEPTH_U8}, target = source;
    target.data = to;
    GhlFilterStep blur = {GHL_FILTER_KIND_BOX, 3, NULL};
    GhlOutput scratch = {0};
    TRY(ghl_filter_scratch(&blur, &source, &scratch.count));
    scratch.data = calloc(scratch.count, sizeof(uint64_t));
    TRY(ghl_filter(NULL, &blur, &source, &target, scratch));
    EXPECT(to[0] == 0 && to[1] == 30 && to[3] == 30);
    EXPECT(ghl_filter(NULL, &blur, &source, &source, scratch) == GHL_STATUS_INVALID);
    blur.kind = 99;
    EXPECT(ghl_filter(NULL, &blur, &source, &target, scratch) == GHL_STATUS_INVALID);
    free(scratch.data);
}

static void errors(void) {
    GhlMap *map = NULL;
    float basis[2][9];
    EXPECT(ghl_map_set(NULL, (GhlUVec2){0, 0}, 0) == GHL_STATUS_INVALID && strstr(ghl_last_error(), "map must"));
    EXPECT(ghl_map_new(2, 2, (GhlInput){NULL, 4, 0}, &map) == GHL_STATUS_INVALID && !map);
    EXPECT(ghl_sh_basis(NULL, 9, IN(UP), OUT(basis)) == GHL_STATUS_LENGTH);
    EXPECT(ghl_sh_basis(NULL, 9, (GhlInput){UP, 1, 4}, OUT(basis)) == GHL_STATUS_INVALID && strstr(ghl_last_error(), "stride"));
    EXPECT(ghl_sh_basis(NULL, 9, (GhlInput){UP, SIZE_MAX, 0}, OUT(basis)) == GHL_STATUS_INVALID);
    ghl_map_free(NULL);
}

int main(void) {
    rays();
    harmonics();
    sky_and_probes();
    meshes();
    overlaps();
    paths();
    filters();
    errors();
    puts("every family gave the right answer");
}
