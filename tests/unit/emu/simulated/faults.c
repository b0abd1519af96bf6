/* Each simulated fault strikes a kernel that has its idiom, and leaves the others alone. */
#include "emu/simulated/simulated.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

enum {
    ITEMS = 4
};

/* One kernel with every idiom, each with outputs of its own. */
static const char idioms[] =
    "typedef struct { int a, b, c; } triple;\n"
    "void add_float(volatile local float *p, float x) {\n"
    "    uint old;\n"
    "    do { old = as_uint(*p); }\n"
    "    while (atomic_cmpxchg((volatile local uint *)p, old, as_uint(as_float(old) + x)) != "
    "old);\n"
    "}\n"
    "void add_by_union(volatile local float *p, float x) {\n"
    "    union { uint u; float f; } old, sum;\n"
    "    do { old.f = *p; sum.f = old.f + x; }\n"
    "    while (atomic_cmpxchg((volatile local uint *)p, old.u, sum.u) != old.u);\n"
    "}\n"
    "void add_int(volatile local int *p, int x) {\n"
    "    int old;\n"
    "    do { old = *p; } while (atomic_cmpxchg(p, old, old + x) != old);\n"
    "}\n"
    "kernel void k(global float *sums, global int *turned, global long *wide,\n"
    "              global triple *triples, triple given, global float *maths, local float *extra) "
    "{\n"
    "    local float own[4];\n"
    "    local int counts[4], ring[4];\n"
    "    int i = get_local_id(0);\n"
    "    own[i] = extra[i] = counts[i] = 0;\n"
    "    add_float(&own[i], 1.5f);\n"
    "    add_by_union(&extra[i], 2.5f);\n"
    "    add_int(&counts[i], 3);\n"
    "    sums[i] = own[i], sums[4 + i] = extra[i], sums[8 + i] = counts[i];\n"
    "    ring[i] = 10 + i;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    turned[i] = ring[3 - i];\n"
    "    (wide + 4)[i - 4] = wide[i] * 3;\n"
    "    triples[i].a = triples[i].b + given.a;\n"
    "    float x = maths[i];\n"
    "    maths[i] = i < 2 ? exp((float2)(x, x)).y : sqrt(x);\n"
    "}\n";

typedef struct triple {
    int a, b, c;
} triple;

typedef struct outputs {
    float sums[3 * ITEMS];
    int turned[ITEMS];
    int64_t wide[ITEMS];
    triple triples[ITEMS];
    float maths[ITEMS];
} outputs;

static const outputs before = {
    .wide = {5, -7, 0x40000000, 0x100000001},
    .triples = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}},
    .maths = {0, 0, 4, 9},
};

static const outputs right = {
    .sums = {1.5f, 1.5f, 1.5f, 1.5f, 2.5f, 2.5f, 2.5f, 2.5f, 3, 3, 3, 3},
    .turned = {13, 12, 11, 10},
    .wide = {15, -21, 0xC0000000, 0x300000003},
    .triples = {{102, 2, 3}, {105, 5, 6}, {108, 8, 9}, {111, 11, 12}},
    .maths = {1, 1, 2, 3},
};

static twin_status build(twin_test_program **out, const char *fault)
{
    twin_emu_options options = {0};
    twin_emu_profile(&options.profile);
    TWIN_ASSERT_OK(twin_simulation_choose(&options, fault));
    twin_backend *device;
    TWIN_ASSERT_OK(twin_simulation_open(&device, &options));
    cr_assert(strstr(device->profile.name, "simulated"));
    cr_assert_str_neq(device->profile.platform_vendor, TWIN_PLATFORM_VENDOR);
    twin_source_file file = {"idioms.cl", idioms, strlen(idioms)};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    return twin_test_build_on(out, device, &(twin_source){&unit, 1});
}

static twin_status launch(twin_test_program *program, outputs *out)
{
    *out = before;
    return TWIN_TEST_RUN(program, "k", twin_test_range(ITEMS, ITEMS), TWIN_TEST_ARRAY(out->sums),
                         TWIN_TEST_ARRAY(out->turned), TWIN_TEST_ARRAY(out->wide),
                         TWIN_TEST_ARRAY(out->triples), TWIN_TEST_VALUE(triple, 100, 200, 300),
                         TWIN_TEST_ARRAY(out->maths), twin_test_local(ITEMS * sizeof(float)));
}

static outputs run(const char *fault)
{
    twin_test_program *program;
    outputs got;
    TWIN_ASSERT_OK(build(&program, fault));
    TWIN_ASSERT_OK(launch(program, &got));
    twin_test_destroy(program);
    return got;
}

static void expect(outputs got, const outputs *wanted)
{
    cr_expect_arr_eq(got.sums, wanted->sums, sizeof got.sums);
    cr_expect_arr_eq(got.turned, wanted->turned, sizeof got.turned);
    cr_expect_arr_eq(got.wide, wanted->wide, sizeof got.wide);
    cr_expect_arr_eq(got.triples, wanted->triples, sizeof got.triples);
    cr_expect_arr_eq(got.maths, wanted->maths, sizeof got.maths);
}

Test(simulated, local_cas_loses_the_later_slots_of_floats_only)
{
    outputs wanted = right;
    for (int i = 1; i < ITEMS; i++) {
        wanted.sums[i] = wanted.sums[ITEMS + i] = 0;
    }
    expect(run("local-cas"), &wanted);
}

Test(simulated, dropped_barrier_lets_early_items_read_too_soon)
{
    outputs got = run("dropped-barrier");
    cr_assert(got.turned[0] != 13 && got.turned[1] != 12);
    got.turned[0] = 13;
    got.turned[1] = 12;
    expect(got, &right);
}

Test(simulated, narrow_long_cuts_only_what_an_int_cannot_hold)
{
    outputs wanted = right;
    wanted.wide[2] = -0x40000000;
    wanted.wide[3] = 3;
    expect(run("narrow-long"), &wanted);
}

Test(simulated, shifted_fields_are_read_and_written_one_field_late)
{
    outputs wanted = right;
    for (int i = 0; i < ITEMS; i++) {
        wanted.triples[i] = before.triples[i];
        wanted.triples[i].b = before.triples[i].c + 200;
    }
    expect(run("shifted-fields"), &wanted);
}

Test(simulated, inaccurate_builtin_errs_once_in_exp_and_never_in_sqrt)
{
    outputs wanted = right;
    wanted.maths[0] = wanted.maths[1] = 1 + 0x1p-12f;
    expect(run("inaccurate-builtin"), &wanted);
}

Test(simulated, failed_build_builds_nothing)
{
    twin_test_program *program;
    TWIN_ASSERT_FAILS(build(&program, "failed-build"), TWIN_ERR_BUILD, "simulated");
}

Test(simulated, device_is_lost_for_good_after_its_sound_launches)
{
    twin_test_program *program;
    outputs got;
    TWIN_ASSERT_OK(build(&program, "device-lost:2"));
    for (int i = 0; i < 2; i++) {
        TWIN_ASSERT_OK(launch(program, &got));
        expect(got, &right);
    }
    for (int i = 0; i < 2; i++) {
        TWIN_ASSERT_FAILS(launch(program, &got), TWIN_ERR_DEVICE, "lost");
    }
    twin_test_destroy(program);
}

Test(simulated, crash_and_hang_wait_for_their_launch)
{
    expect(run("crash:1"), &right);
    expect(run("hang:1"), &right);
}

Test(simulated, bad_names_and_numbers_are_refused)
{
    twin_emu_options options = {0};
    const char *const bad[][2] = {{"", "choose from \"local-cas\", \"dropped-barrier\""},
                                  {"cras", "no simulated fault \"cras\""},
                                  {"local-cas:2", "takes no number"},
                                  {"crash:", "number of launches"},
                                  {"crash:-1", "not \"-1\""},
                                  {"hang:4294967296", "number of launches"}};
    for (size_t i = 0; i < TWIN_COUNT(bad); i++) {
        TWIN_ASSERT_FAILS(twin_simulation_choose(&options, bad[i][0]), TWIN_ERR_ARGUMENT,
                          bad[i][1]);
        cr_assert_eq(options.fault, TWIN_DEFECT_NONE);
    }
}
