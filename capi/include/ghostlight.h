// Ghostlight's C interface. It is generated: change capi/src, and run the tests with
// GHOSTLIGHT_WRITE_HEADER=1.
//
// - A call returns a GhlStatus, and gives any value through `result`, only if it succeeds.
// - Each pointer is valid or null, and null is an error unless a comment allows it.
// - A buffer's elements all exist, and those that a call writes overlap no other argument.
// - No pointer is kept after a call returns.
// - Any number of threads may use an object through const pointers, or one through another.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GHL_NONE UINT32_MAX
#define GHL_CULLED 255
#define GHL_STRAIGHT 16777216
#define GHL_UNREACHABLE UINT64_MAX

typedef struct { float x, y; } GhlVec2;
typedef struct { float x, y, z; } GhlVec3;
typedef struct { uint32_t x, y; } GhlUVec2;
typedef struct { GhlVec2 min, max; } GhlAabb2;

// How a call ended. After a failure, `ghl_last_error` names the cause.
typedef enum {
  // It succeeded.
  GHL_STATUS_OK,
  // An argument is null or out of range. Nothing has changed.
  GHL_STATUS_INVALID,
  // A buffer has the wrong count. Nothing has changed.
  GHL_STATUS_LENGTH,
  // There are more results, or items, than there is room for.
  GHL_STATUS_FULL,
  // A fault in Ghostlight. Free the objects that the call was given.
  GHL_STATUS_INTERNAL,
} GhlStatus;

// What a filter does.
typedef enum {
  // White minus each colour.
  GHL_FILTER_KIND_INVERT,
  // The mean over a square whose odd width is the amount.
  GHL_FILTER_KIND_BOX,
  // A blur whose sigma is the amount.
  GHL_FILTER_KIND_GAUSSIAN,
  // A counter-clockwise turn by the amount, in radians.
  GHL_FILTER_KIND_ROTATE_NEAREST,
  // The same, reading between pixels.
  GHL_FILTER_KIND_ROTATE_BILINEAR,
  // A stretch to the target's size.
  GHL_FILTER_KIND_RESIZE_NEAREST,
  // The same, reading between pixels.
  GHL_FILTER_KIND_RESIZE_BILINEAR,
  // A change to the target's depth.
  GHL_FILTER_KIND_CONVERT,
  // The same, from sRGB to linear light.
  GHL_FILTER_KIND_DECODE_SRGB,
  // The same, from linear light to sRGB.
  GHL_FILTER_KIND_ENCODE_SRGB,
} GhlFilterKind;

// A shape of unit radius about the origin.
typedef enum {
  // The sphere.
  GHL_LATTICE_SPHERE,
  // Its half above the XZ plane.
  GHL_LATTICE_HEMISPHERE,
  // The disc in the XZ plane.
  GHL_LATTICE_DISC,
} GhlLattice;

// The interleaved channels of each pixel.
typedef enum {
  // Grey.
  GHL_PIXEL_CHANNELS_ONE,
  // Two independent channels.
  GHL_PIXEL_CHANNELS_TWO,
  // Colour.
  GHL_PIXEL_CHANNELS_THREE,
  // Four independent channels, as for opaque or premultiplied RGBA.
  GHL_PIXEL_CHANNELS_FOUR,
  // Grey, then straight alpha.
  GHL_PIXEL_CHANNELS_GREY_ALPHA,
  // Three colours, then straight alpha, which weights them.
  GHL_PIXEL_CHANNELS_RGBA,
} GhlPixelChannels;

// The type of each sample.
typedef enum {
  // `uint8_t`.
  GHL_PIXEL_DEPTH_U8,
  // `uint16_t`.
  GHL_PIXEL_DEPTH_U16,
  // `float`, where white is 1.
  GHL_PIXEL_DEPTH_F32,
} GhlPixelDepth;

// Which probes a step works on.
typedef enum {
  // All of them, occlusion and sky.
  GHL_PROBE_UPDATES_ALL,
  // Those whose sky has changed enough, occlusion and sky.
  GHL_PROBE_UPDATES_BY_CHANGE,
  // The sky of those, and the occlusion of a few in turn.
  GHL_PROBE_UPDATES_TWO_TIERS,
} GhlProbeUpdates;

// Bones and their parents.
typedef struct GhlBones GhlBones;

// One thread's working memory for maps of one size: 24 bytes a cell.
typedef struct GhlFinder GhlFinder;

// Cells that are walls, at cost 0, or that cost 1 to 255 to enter.
typedef struct GhlMap GhlMap;

// Finds overlaps among boxes, which are known by their index.
typedef struct GhlOverlaps GhlOverlaps;

// Bodies that collide.
typedef struct GhlPhysicsWorld GhlPhysicsWorld;

// Probes that hold the sky's light, without the sun.
typedef struct GhlProbes GhlProbes;

// A scale, then a rotation, then a translation.
typedef struct GhlTransform GhlTransform;

// A tree over spheres and triangles, with its own copy of them.
typedef struct GhlTree GhlTree;

// The checked influences of a mesh.
typedef struct GhlWeights GhlWeights;

// All that a world's future depends on.
typedef struct GhlWorldState GhlWorldState;

// A filter.
typedef struct {
  // A `GhlFilterKind`.
  uint32_t kind;
  // The width, sigma or angle.
  float amount;
  // A turn's fixed point, in pixels from the top left corner, or null for the middle.
  const GhlVec2 *center;
} GhlFilterStep;

// An image in the caller's memory.
typedef struct {
  // The top left sample.
  void *data;
  // Its columns.
  uint32_t width;
  // Its rows.
  uint32_t height;
  // The bytes from one row to the next, or 0 if they are packed.
  size_t stride;
  // A `GhlPixelChannels`.
  uint32_t channels;
  // A `GhlPixelDepth`.
  uint32_t depth;
} GhlPixels;

// The host's job system. Where a call takes one, null means the calling thread. Results never
// depend on it.
typedef struct {
  // How many calls `run` can make at the same time.
  size_t threads;
  // Calls `work(data)` `count` times, on any threads, and returns when every call has returned.
  // The calls never wait for each other, so making them one after another is correct too.
  void (*run)(void *user, size_t count, void (*work)(void *data), void *data);
  // Handed to `run`.
  void *user;
} GhlJobs;

// Elements to write, laid out as in a `GhlInput`. The gaps between them are never touched.
typedef struct {
  // The first element. It may be null if there are none.
  void *data;
  // The number of elements.
  size_t count;
  // The bytes from one element to the next, or 0 if they are packed, which is fastest.
  size_t stride;
} GhlOutput;

// Elements to read. Each function says of what type.
typedef struct {
  // The first element. It may be null if there are none.
  const void *data;
  // The number of elements.
  size_t count;
  // The bytes from one element to the next, or 0 if they are packed, which is fastest.
  size_t stride;
} GhlInput;

// A view, and how to choose levels of detail in it.
typedef struct {
  // Column-major, giving depths from 0 to 1 in either direction.
  float to_clip[16];
  // Where distances are measured from.
  GhlVec3 eye;
  // Bounds the mesh about its own origin.
  float radius;
  // A level is kept until the distance is past its range by this share.
  float hysteresis;
} GhlLodView;

// Two cells, as column and row.
typedef struct {
  // The start.
  GhlUVec2 from;
  // The goal.
  GhlUVec2 to;
} GhlQuery;

// The answer to a query.
typedef struct {
  // In units of which a step has [`STRAIGHT`], or [`UNREACHABLE`].
  uint64_t length;
  // The number of its cells, both ends included; 0 without a path.
  uint64_t cells;
} GhlRoute;

// A world's room and its laws. The speeds suit lengths in metres.
typedef struct {
  // The most bodies at one time.
  size_t max_bodies;
  // The most pairs of bodies that are near each other at one time.
  size_t max_pairs;
  // The acceleration of every dynamic body.
  GhlVec2 gravity;
  // The seconds in a step.
  float step;
  // The parts of a step, each one step of semi-implicit Euler. More make contacts stiffer.
  uint32_t substeps;
  // The most speed with which overlapping bodies part.
  float push_speed;
  // Bodies that meet more slowly than this do not bounce.
  float bounce_speed;
} GhlSettings;

// A circle, which rolls, or a rectangle, which stays aligned with the axes. A vacant slot of a
// world is all zeros.
typedef struct {
  // Its centre.
  GhlVec2 position;
  // Distance a second.
  GhlVec2 velocity;
  // Half a rectangle's width and height; 0 for a circle.
  GhlVec2 half_size;
  // Acts through the next step, and is then cleared.
  GhlVec2 force;
  // A circle's radius; 0 for a rectangle.
  float radius;
  // From 1e-9 to 1e12, or [`STATIC`](Self::STATIC).
  float mass;
  // Counter-clockwise radians, kept within a half turn.
  float angle;
  // Radians a second.
  float spin;
  // A contact takes the geometric mean of its two bodies'.
  float friction;
  // From 0 to 1. A contact takes the larger of its two bodies'.
  float restitution;
  // The rate, a second, at which velocity and spin decay.
  float damping;
  // The user's own. [`Steering`](super::Steering) takes it as the choice of a field.
  uint32_t tag;
} GhlBody;


// Names a body until it is removed. It never comes to name another, except that a restored
// world gives out again the handles that it made after the snapshot.
typedef struct {
  // Its place among the world's bodies.
  uint32_t index;
  // Tells apart the bodies that have had that place.
  uint32_t generation;
} GhlHandle;

// The weather and the time of day.
typedef struct {
  // Toward the sun; any length but 0.
  GhlVec3 sun_direction;
  // The density of the air; 1 is the Earth's.
  float air;
  // The density of dust and droplets; 1 is a clear day.
  float haze;
  // Metres above the sea.
  float altitude;
  // From 0 for a clear sky to 1 for an overcast one.
  float cloud_cover;
  // The clouds' height above the origin, which is also about their size.
  float cloud_height;
  // How far they have moved in X and Z, in their own size. They repeat every
  // [`CLOUD_PERIOD`](Self::CLOUD_PERIOD).
  GhlVec2 cloud_offset;
} GhlSky;

// RGB light as real, orthonormal harmonics: index `l (l + 1) + m`, no Condon-Shortley sign.
typedef struct {
  // 9 or 16.
  uint32_t count;
  // The coefficients.
  GhlVec3 coefficients[16];
} GhlHarmonics;

// The default packing: irradiance stays within 0.5% of its mean.
//
// Word 0 holds the mantissas of coefficient 0, from bit 0: 11 bits of red, 11 of green and 10 of
// blue. Words 1 to 8 hold a 10-bit ratio each for red, green and blue. The top two bits of words
// 1 to 4 hold the exponent, lowest first.
typedef uint32_t GhlPacked36[9];

// The small packing. Its ratios have no colour, so every side of the probe has the same hue; on
// real skies irradiance can err by 55% of its mean.
//
// Bytes 0 to 3 are the mantissas of red, green and blue and their exponent; the rest are ratios.
typedef uint8_t GhlPacked12[12];

// The points `origin + t * direction` for `t_min < t <= t_max`.
//
// The direction need not have unit length. A ray hits nothing if it holds a NaN, if its origin
// lies beyond [`MAX_COORDINATE`], or if its direction's largest component is outside 1e-12 to
// 1e12.
typedef struct {
  // Where `t` is 0.
  GhlVec3 origin;
  // Hits at or before this `t` do not count.
  float t_min;
  // The step for one unit of `t`.
  GhlVec3 direction;
  // Hits past this `t` do not count.
  float t_max;
} GhlRay;

// Where a ray meets a primitive.
typedef struct {
  // The ray's parameter.
  float t;
  // The primitive's id, as [`Geometry`] numbers them. Of equally near ones, the lowest.
  uint32_t primitive;
  // The weight of a triangle's second corner; 0 on a sphere.
  float u;
  // The weight of a triangle's third corner; 0 on a sphere.
  float v;
} GhlHit;

// What a near pair carries from step to step.
typedef struct {
  uint32_t color;
  // Along the normal and along the tangent.
  float impulses[2];
  uint32_t touches;
} GhlLink;

// Two bodies began or ceased to touch.
typedef struct {
  // The bodies, the lower index first. After a removal, one may no longer exist.
  GhlHandle bodies[2];
  // Whether they began.
  bool began;
} GhlEvent;

// Four joints that move a vertex.
typedef struct {
  // Indices into the palette. They must exist even where the weight is 0.
  uint16_t joints[4];
  // A vertex's weights need not sum to 1, since they are scaled to.
  float weights[4];
} GhlInfluence;

// A placed, tinted copy of a mesh, in 32 bytes.
typedef struct {
  // Where the mesh's origin goes.
  GhlVec3 position;
  // An even, positive scale.
  float scale;
  // A quaternion of any length but 0.
  int16_t rotation[4];
  // Multiplies the colours: red, green and blue as square roots out of 255, and an unused byte.
  uint8_t tint[4];
  // Added to every index, to choose among several poses in one mesh. An index that then lies
  // past the end takes the last vertex.
  uint32_t first_vertex;
} GhlInstance;

// A sphere. One of radius 0 is never hit.
typedef struct {
  // The centre.
  GhlVec3 center;
  // The radius.
  float radius;
} GhlSphere;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The message of this thread's last failure, until its next one. Never null.
const char *ghl_last_error(void);

// The `uint64_t`s of scratch memory for one thread. `n` times as many let `n` threads work.
GhlStatus ghl_filter_scratch(const GhlFilterStep *filter, const GhlPixels *source, size_t *result);

// Filters one image into another, which lies wholly apart from it.
GhlStatus ghl_filter(const GhlJobs *jobs,
                     const GhlFilterStep *filter,
                     const GhlPixels *source,
                     const GhlPixels *target,
                     GhlOutput scratch);

// Takes a `uint32_t` parent for each bone, in any order, or `GHL_NONE` for a root.
GhlStatus ghl_bones_new(GhlInput parents, GhlBones **result);

// Turns each bone's `GhlVec3[4]`, three columns and a translation, from relative to its parent
// into relative to the world.
GhlStatus ghl_bones_to_world(const GhlBones *bones, GhlOutput transforms);

// Frees bones; null does nothing.
void ghl_bones_free(GhlBones *bones);

// Takes `sets` `GhlInfluence`s in a row for each vertex.
GhlStatus ghl_weights_new(GhlInput influences, size_t sets, GhlWeights **result);

// Poses `GhlVec3` positions, and normals or none. The palette has a column-major, affine
// `float[16]` for each joint, and is fastest if aligned to 16 bytes.
GhlStatus ghl_skin(const GhlJobs *jobs,
                   const GhlWeights *weights,
                   GhlInput palette,
                   GhlInput positions,
                   GhlInput normals,
                   GhlOutput posed_positions,
                   GhlOutput posed_normals);

// Frees weights; null does nothing.
void ghl_weights_free(GhlWeights *weights);

// Gives each `GhlInstance` a `uint8_t` level, or `GHL_CULLED`. Level `i` is used from `float`
// threshold `i` on; there are at most 8, in any order. On entry, `levels` holds the last frame's;
// start it as `GHL_CULLED`.
GhlStatus ghl_choose_levels(const GhlJobs *jobs,
                            const GhlLodView *view,
                            GhlInput thresholds,
                            GhlInput instances,
                            GhlOutput levels);

// Takes a `uint8_t` cost for each cell, row by row.
GhlStatus ghl_map_new(uint32_t width, uint32_t height, GhlInput costs, GhlMap **result);

// Changes a cell.
GhlStatus ghl_map_set(GhlMap *map, GhlUVec2 cell, uint8_t cost);

// Frees a map; null does nothing.
void ghl_map_free(GhlMap *map);

// Memory for maps of this one's size.
GhlStatus ghl_finder_new(const GhlMap *map, GhlFinder **result);

// Finds a shortest path with 4 or 8 moves, never cutting a corner. With `nearest`, a goal that
// cannot be reached gives way to the nearest cell that can.
GhlStatus ghl_find_path(GhlFinder *finder,
                        const GhlMap *map,
                        uint32_t moves,
                        GhlQuery query,
                        bool nearest,
                        GhlRoute *result);

// Writes a `GhlUVec2` for each cell of the last path, start first.
GhlStatus ghl_path_cells(const GhlFinder *finder, GhlOutput room);

// Writes a `uint64_t` for each cell: the length to the nearest `GhlUVec2` goal, in units of which
// a step has `GHL_STRAIGHT`, or `GHL_UNREACHABLE`.
GhlStatus ghl_distance_field(GhlFinder *finder,
                             const GhlMap *map,
                             uint32_t moves,
                             GhlInput goals,
                             GhlOutput lengths);

// Frees a finder; null does nothing.
void ghl_finder_free(GhlFinder *finder);

// A broad phase without boxes.
GhlStatus ghl_overlaps_new(GhlOverlaps **result);

// Takes the `GhlAabb2`s as they are now.
GhlStatus ghl_overlaps_update(const GhlJobs *jobs, GhlOverlaps *overlaps, GhlInput boxes);

// Writes a `uint32_t[2]` for each overlapping pair, in rising order, and gives their number.
// Touching is not overlap.
GhlStatus ghl_overlaps_pairs(const GhlJobs *jobs,
                             GhlOverlaps *overlaps,
                             GhlOutput room,
                             size_t *result);

// Writes a `uint32_t` for each box that overlaps a region, in rising order, and gives their
// number.
GhlStatus ghl_overlaps_query(const GhlOverlaps *overlaps,
                             GhlAabb2 region,
                             GhlOutput room,
                             size_t *result);

// Frees a broad phase; null does nothing.
void ghl_overlaps_free(GhlOverlaps *overlaps);

// Room for a dense, fast crowd of this many, under gravity, at 60 steps a second.
GhlSettings ghl_world_settings(size_t max_bodies);

// A circle at rest. A mass of `INFINITY` makes it static.
GhlBody ghl_circle(GhlVec2 position, float radius, float mass);

// A rectangle at rest. A mass of `INFINITY` makes it static.
GhlBody ghl_rectangle(GhlVec2 position, GhlVec2 half_size, float mass);

// An empty world.
GhlStatus ghl_world_new(const GhlSettings *settings, GhlPhysicsWorld **result);

// Adds a body.
GhlStatus ghl_world_add(GhlPhysicsWorld *world, GhlBody body, GhlHandle *result);

// Removes a body.
GhlStatus ghl_world_remove(GhlPhysicsWorld *world, GhlHandle handle);

// Reads a body.
GhlStatus ghl_world_body(const GhlPhysicsWorld *world, GhlHandle handle, GhlBody *result);

// Lends every slot as a `GhlBody`, by its handle's index, until the world next changes.
GhlStatus ghl_world_bodies(const GhlPhysicsWorld *world, GhlInput *result);

// Changes anything about a body. Its contacts start anew.
GhlStatus ghl_world_replace(GhlPhysicsWorld *world, GhlHandle handle, GhlBody body);

// Adds a force for the next step, and an impulse now.
GhlStatus ghl_world_push(GhlPhysicsWorld *world, GhlHandle handle, GhlVec2 force, GhlVec2 impulse);

// Advances by one step. With more than `max_pairs` near pairs it fails and changes nothing.
GhlStatus ghl_world_step(const GhlJobs *jobs, GhlPhysicsWorld *world);

// Lends a `GhlEvent` for each contact that began or ended since the last call, until the next.
GhlStatus ghl_world_events(GhlPhysicsWorld *world, GhlInput *result);

// Frees a world; null does nothing.
void ghl_world_free(GhlPhysicsWorld *world);

// The state of an empty world, to save into.
GhlStatus ghl_state_new(GhlWorldState **result);

// Saves a world, reusing the state's memory.
GhlStatus ghl_world_save(GhlPhysicsWorld *world, GhlWorldState *state);

// Goes to a saved state, and from there runs as the saved world did.
GhlStatus ghl_world_restore(GhlPhysicsWorld *world, const GhlWorldState *state);

// Frees a state; null does nothing.
void ghl_state_free(GhlWorldState *state);

// Places `GhlVec3` probes so that their density follows that of `GhlVec3` points.
GhlStatus ghl_probes_place(const GhlJobs *jobs, GhlInput points, GhlOutput positions);

// Dark probes at `GhlVec3` positions, with `GhlProbeUpdates`.
GhlStatus ghl_probes_new(GhlInput positions, uint32_t updates, GhlProbes **result);

// Runs one step, which is meant to be 16 ms. The first updates every probe.
GhlStatus ghl_probes_update(const GhlJobs *jobs,
                            GhlProbes *probes,
                            const GhlTree *occluders,
                            const GhlSky *sky);

// Writes a `GhlPacked36` for each probe.
GhlStatus ghl_probes_read(const GhlProbes *probes, GhlOutput packed);

// Writes a `uint32_t` for each 32 probes, with a bit for each that the last step updated.
GhlStatus ghl_probes_updated(const GhlProbes *probes, GhlOutput mask);

// Writes a `uint32_t[4]` for each `GhlVec3` point: the nearest probes that it can see, or
// `GHL_NONE`.
GhlStatus ghl_probes_bind(const GhlJobs *jobs,
                          const GhlProbes *probes,
                          const GhlTree *occluders,
                          GhlInput points,
                          GhlOutput bindings);

// Writes a `uint8_t[4]` for each `GhlInstance`, from its binding: the red, green and blue that a
// white, level surface gets from the sky, as shares of `result`, and the share of the sun.
GhlStatus ghl_probes_light(const GhlJobs *jobs,
                           const GhlProbes *probes,
                           const GhlTree *occluders,
                           const GhlSky *sky,
                           GhlInput instances,
                           GhlInput bindings,
                           GhlOutput lights,
                           GhlVec3 *result);

// Frees probes; null does nothing.
void ghl_probes_free(GhlProbes *probes);

// Packs nine coefficients into 36 bytes.
GhlStatus ghl_pack36(const GhlHarmonics *sh, GhlPacked36 *result);

// The coefficients of that packing.
GhlStatus ghl_unpack36(const GhlPacked36 *packed, GhlHarmonics *result);

// Packs nine coefficients into 12 bytes.
GhlStatus ghl_pack12(const GhlHarmonics *sh, GhlPacked12 *result);

// The coefficients of that packing.
GhlStatus ghl_unpack12(const GhlPacked12 *packed, GhlHarmonics *result);

// Builds a tree from `GhlSphere`s, `GhlVec3` positions and `uint32_t[3]` triangles. Ids count the
// spheres first.
GhlStatus ghl_tree_new(const GhlJobs *jobs,
                       GhlInput spheres,
                       GhlInput positions,
                       GhlInput triangles,
                       GhlTree **result);

// Follows moved geometry with the same numbers of spheres and triangles.
GhlStatus ghl_tree_refit(const GhlJobs *jobs,
                         GhlTree *tree,
                         GhlInput spheres,
                         GhlInput positions,
                         GhlInput triangles);

// Writes a `GhlHit` for each `GhlRay`. A miss has the primitive `GHL_NONE`.
GhlStatus ghl_tree_closest(const GhlJobs *jobs, const GhlTree *tree, GhlInput rays, GhlOutput hits);

// Writes a `uint8_t` for each `GhlRay`: 1 if it hits anything, and else 0.
GhlStatus ghl_tree_any(const GhlJobs *jobs, const GhlTree *tree, GhlInput rays, GhlOutput blocked);

// The nearest hit of one ray. Batches are several times faster for each ray.
GhlStatus ghl_tree_closest_one(const GhlTree *tree, const GhlRay *ray, GhlHit *result);

// Frees a tree; null does nothing.
void ghl_tree_free(GhlTree *tree);

// Draw number `draw` of `item`: 32 random bits that depend on nothing else.
uint32_t ghl_random_bits(uint32_t seed, uint32_t item, uint32_t draw);

// The same, from 0 up to 1.
float ghl_random_unit(uint32_t seed, uint32_t item, uint32_t draw);

// Fills `GhlVec3` points evenly over a `GhlLattice`, and gives the solid angle or area of each.
GhlStatus ghl_fibonacci(const GhlJobs *jobs, uint32_t lattice, GhlOutput points, float *result);

// Writes `count` floats, 9 or 16, as one element for each unit `GhlVec3`.
GhlStatus ghl_sh_basis(const GhlJobs *jobs, uint32_t count, GhlInput directions, GhlOutput results);

// Projects samples: unit `GhlVec3` directions, and `GhlVec3` radiance times solid angle.
GhlStatus ghl_sh_project_samples(const GhlJobs *jobs,
                                 uint32_t count,
                                 GhlInput directions,
                                 GhlInput radiance,
                                 GhlHarmonics *result);

// Projects `GhlVec3` texels whose top row is +Y, with `u = atan2(z, x) / 2 pi + 0.5`.
GhlStatus ghl_sh_project_map(const GhlJobs *jobs,
                             uint32_t count,
                             uint32_t width,
                             uint32_t height,
                             GhlInput radiance,
                             GhlHarmonics *result);

// Projects six faces of `GhlVec3` texels, in the order and layout of OpenGL.
GhlStatus ghl_sh_project_cube(const GhlJobs *jobs,
                              uint32_t count,
                              uint32_t side,
                              GhlInput radiance,
                              GhlHarmonics *result);

// Adds a distant light in a unit direction.
GhlStatus ghl_sh_add_light(GhlHarmonics *sh, GhlVec3 toward, GhlVec3 color);

// Turns the light by a rotation, given as its columns.
GhlStatus ghl_sh_rotate(GhlHarmonics *sh, GhlVec3 x, GhlVec3 y, GhlVec3 z);

// Blurs the light just enough that none is negative. The energy stays.
GhlStatus ghl_sh_dering(GhlHarmonics *sh);

// Converts to or from the convention with the Condon-Shortley sign.
GhlStatus ghl_sh_flip_signs(GhlHarmonics *sh);

// Writes the `GhlVec3` light from each unit `GhlVec3`. Ringing can make it negative.
GhlStatus ghl_sh_radiance(const GhlJobs *jobs,
                          const GhlHarmonics *sh,
                          GhlInput directions,
                          GhlOutput results);

// Writes the `GhlVec3` light on a surface with each unit `GhlVec3` normal; never negative.
GhlStatus ghl_sh_irradiance(const GhlJobs *jobs,
                            const GhlHarmonics *sh,
                            GhlInput normals,
                            GhlOutput results);

// Noon at sea level, with some cloud.
GhlSky ghl_sky_default(void);

// Writes the `GhlVec3` radiance at a point from each unit `GhlVec3`, with clouds but without the
// sun's disc. The sun's irradiance above the air is 1.
GhlStatus ghl_sky_radiance(const GhlJobs *jobs,
                           const GhlSky *sky,
                           GhlVec3 point,
                           GhlInput directions,
                           GhlOutput results);

// The sun's irradiance at a point, after the air and the clouds.
GhlStatus ghl_sky_sun(const GhlSky *sky, GhlVec3 point, GhlVec3 *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
