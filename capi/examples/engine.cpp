// What an engine brings: its own threads, interleaved vertices, and a rollback loop.

#include <ghostlight.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <span>
#include <stdexcept>
#include <thread>
#include <vector>

static void expect(bool holds, const char *what) {
    if (!holds) throw std::runtime_error(what);
}

static void check(GhlStatus status) { expect(status == GHL_STATUS_OK, ghl_last_error()); }

// A real engine would queue these on its job system.
static void run_jobs(void *forks, size_t count, void (*work)(void *), void *data) {
    ++*static_cast<int *>(forks);
    std::vector<std::jthread> threads;
    while (threads.size() < count) threads.emplace_back(work, data);
}

struct Vertex {
    GhlVec3 position, normal;
    uint32_t color;
    GhlInfluence influence;
};

static void skin_interleaved() {
    std::vector<Vertex> rest(20000, {{1, 2, 3}, {0, 0, 1}, 7, {{0, 1}, {0.5f, 0.5f}}}), posed = rest;
    auto in = [&](auto member) { return GhlInput{&(rest[0].*member), rest.size(), sizeof(Vertex)}; };
    auto out = [&](auto member) { return GhlOutput{&(posed[0].*member), posed.size(), sizeof(Vertex)}; };
    alignas(16) float palette[2][16] = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4, 0, 0, 1}};
    int forks = 0;
    GhlJobs jobs{4, run_jobs, &forks};
    GhlWeights *weights;
    check(ghl_weights_new(in(&Vertex::influence), 1, &weights));
    std::unique_ptr<GhlWeights, decltype(&ghl_weights_free)> owner(weights, ghl_weights_free);
    check(ghl_skin(&jobs, weights, {palette, 2, 0}, in(&Vertex::position), in(&Vertex::normal), out(&Vertex::position), out(&Vertex::normal)));
    for (const Vertex &vertex : posed) expect(vertex.position.x == 3 && vertex.normal.z == 1 && vertex.color == 7, "a wrong vertex");
    expect(forks == 1, "the job system was not used");
}

static void roll_back() {
    GhlSettings settings = ghl_world_settings(2);
    GhlPhysicsWorld *world;
    GhlWorldState *state;
    GhlHandle ground, ball;
    GhlBody endings[2];
    GhlInput lent;
    check(ghl_world_new(&settings, &world));
    check(ghl_state_new(&state));
    check(ghl_world_add(world, ghl_rectangle({0, -1}, {10, 1}, INFINITY), &ground));
    check(ghl_world_add(world, ghl_circle({0, 9}, 0.5f, 1), &ball));
    check(ghl_world_replace(world, ball, ghl_circle({0, 2}, 0.5f, 1)));
    check(ghl_world_push(world, ball, {0, 0}, {1, 0}));
    check(ghl_world_save(world, state));
    int landings = 0;
    for (GhlBody &ending : endings) {
        check(ghl_world_restore(world, state));
        for (int step = 0; step < 90; step++) {
            check(ghl_world_step(nullptr, world));
            check(ghl_world_events(world, &lent));
            for (const GhlEvent &event : std::span(static_cast<const GhlEvent *>(lent.data), lent.count))
                landings += event.began && event.bodies[1].index == ball.index;
        }
        check(ghl_world_body(world, ball, &ending));
    }
    expect(landings == 2 && std::memcmp(&endings[0], &endings[1], sizeof(GhlBody)) == 0, "the replay differs");
    check(ghl_world_bodies(world, &lent));
    expect(std::abs(static_cast<const GhlBody *>(lent.data)[ball.index].position.y - 0.5f) < 1e-3f, "the ball is not on the ground");
    check(ghl_world_remove(world, ball));
    expect(ghl_world_remove(world, ball) == GHL_STATUS_INVALID, "a stale handle was accepted");
    ghl_state_free(state);
    ghl_world_free(world);
}

int main() {
    skin_interleaved();
    roll_back();
    std::puts("the engine's threads, vertices and rollback all work");
}
