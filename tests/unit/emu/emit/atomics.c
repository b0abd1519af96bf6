/* A warp's atomics at one address are combined, and retry loops become atomics. The results are
 * those of some order of the work-items. */
#include "tests/unit/emu/emit/fixture.h"

enum {
    ITEMS = 4000
};

static void run(const char *source, const char *options, void *cells, size_t size, uint32_t *out)
{
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[1], source, options));
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(ITEMS, 100),
                                 twin_test_buffer(cells, size),
                                 twin_test_buffer(out, ITEMS * sizeof *out)));
    twin_test_destroy(program);
}

/* Every other work-item has drawn a ticket, and they are 0, `step`, 2 * `step`... */
static void expect_tickets(const uint32_t *out, uint32_t step)
{
    bool drawn[ITEMS / 2] = {0};
    for (int i = 1; i < ITEMS; i += 2) {
        cr_assert(out[i] % step == 0 && out[i] / step < ITEMS / 2 && !drawn[out[i] / step], "%d",
                  i);
        drawn[out[i] / step] = true;
    }
}

Test(atomics, each_lane_of_a_combined_update_sees_its_own_old_value)
{
    static const char source[] =
        "kernel void k(global uint *cells, global uint *out) {"
        "    local uint count; uint i = get_global_id(0);"
        "    if (get_local_id(0) == 0) count = 0;"
        "    barrier(CLK_LOCAL_MEM_FENCE);"
        "    if (i & 1) out[i] = atomic_add(cells, 3);"
        "    atomic_max(cells + 1, i * 7 % 1001); atomic_xor(cells + 2, i * (i < 7));"
        "    atomic_add(cells + 3, atomic_inc(&count)); }";
    static uint32_t out[ITEMS];
    uint32_t cells[4] = {0};
    run(source, "", cells, sizeof cells, out);
    expect_tickets(out, 3);
    uint32_t wanted[] = {3 * ITEMS / 2, 994, 7, ITEMS / 100 * 4950};
    cr_expect_arr_eq(cells, wanted, sizeof wanted);
}

Test(atomics, retry_loops_lose_no_update)
{
    static const char source[] =
        "float add(volatile global float *p, float x) {"
        "    union { uint bits; float value; } next, expected, found = {.value = *p};"
        "    do { expected.value = found.value; next.value = expected.value + x;"
        "         found.bits = atomic_cmpxchg((volatile global uint *)p, expected.bits, next.bits);"
        "    } while (found.bits != expected.bits);"
        "    return found.value; }\n"
        "kernel void k(global float *cells, global uint *out) {"
        "    uint i = get_global_id(0), seen;"
        "    if (i & 1) out[i] = add(cells, 2);"
        "    volatile global uint *slot = (global uint *)cells + 1 + i % 2;"
        "    do { seen = *slot; }"
        "    while (atomic_cmpxchg(slot, seen, as_uint(as_float(seen) - 0.5f)) != seen);"
        "    volatile global atomic_uint *most = (global atomic_uint *)cells + 3;"
        "    seen = atomic_load(most);"
        "    while (!atomic_compare_exchange_weak(most, &seen, max(as_uint((float)i), seen))) {} }";
    static uint32_t out[ITEMS];
    float cells[4] = {0};
    run(source, "-cl-std=CL3.0", cells, sizeof cells, out);
    expect_tickets(out, 2);
    float wanted[] = {ITEMS, ITEMS / -4.0f, ITEMS / -4.0f, ITEMS - 1};
    cr_expect_arr_eq(cells, wanted, sizeof wanted);
}

Test(atomics, a_loop_that_ends_by_a_flag_updates_once)
{
    static const char source[] = "kernel void k(volatile global uint *cells, global uint *out) {"
                                 "    uint i = get_global_id(0), old = *cells; bool done = false;"
                                 "    if (i & 1) while (!done) {"
                                 "        uint now = atomic_cmpxchg(cells, old, old + 5);"
                                 "        if (now == old) done = true; else old = now; }"
                                 "    out[i] = old; }";
    static uint32_t out[ITEMS];
    uint32_t cell = 0;
    run(source, "", &cell, sizeof cell, out);
    expect_tickets(out, 5);
    cr_expect_eq(cell, 5 * ITEMS / 2);
}
