/* The language's constructs give hand-computed values, with both emitters and both widths. */
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNELS TWIN_SOURCE_DIR "/tests/unit/emu/lower/kernels/"

/* Groups that fill no whole number of SIMD vectors. */
enum {
    ITEMS = 42,
    GROUP = 21
};

static twin_test_program *build(twin_test_target target, const char *path, const char *options)
{
    char all[128];
    twin_test_program *program;
    snprintf(all, sizeof all, "%s -DADDRESS_BITS=%u", options, target.address_bits);
    TWIN_ASSERT_OK(twin_test_build_file(&program, target, path, all));
    return program;
}

static void run_checks(twin_test_target target, const char *path, const char *options, int *report)
{
    static const int zeros[ITEMS];
    twin_test_program *program = build(target, path, options);
    memset(report, 0, sizeof zeros);
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "test", twin_test_range(ITEMS, GROUP),
                                 twin_test_buffer(report, sizeof zeros), TWIN_TEST_INPUT(zeros)));
    twin_test_destroy(program);
}

/* The first `targets` of twin_test_targets: 2 are enough where no address is involved. */
static void expect_checks_to_hold(const char *path, const char *options, size_t targets)
{
    for (size_t t = 0; t < targets; t++) {
        int report[ITEMS];
        run_checks(twin_test_targets[t], path, options, report);
        for (int id = 0; id < ITEMS; id++) {
            cr_assert_eq(report[id], -1, "%s:%d fails for work-item %d (%s)", path, report[id], id,
                         twin_test_targets[t].name);
        }
    }
}

Test(constructs, a_check_that_fails_is_reported_by_its_line)
{
    for (size_t t = 0; t < 2; t++) {
        int report[ITEMS];
        run_checks(twin_test_targets[t], KERNELS "failing.cl", "", report);
        cr_assert(report[4] == -1 && report[5] == 5 && report[6] == -1);
    }
}

Test(constructs, integers_follow_opencl_c)
{
    expect_checks_to_hold(KERNELS "integers.cl", "", 2);
}

/* The baseline of x86-64 has no fused multiply-add, and there the twin rounds twice. */
static bool host_fuses(void)
{
#ifdef __x86_64__
    const char *isa = getenv("CLTWIN_ISA");
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           !(isa && strcmp(isa, "baseline") == 0);
#else
    return true;
#endif
}

Test(constructs, floats_round_and_fuse_as_with_clang)
{
    expect_checks_to_hold(KERNELS "floats.cl", host_fuses() ? "-DFUSES=1" : "-DFUSES=0", 2);
}

Test(constructs, vectors_work_by_components)
{
    expect_checks_to_hold(KERNELS "vectors.cl", "", 4);
}

Test(constructs, aggregates_are_initialised_and_copied)
{
    expect_checks_to_hold(KERNELS "aggregates.cl", "", 4);
}

Test(constructs, pointers_survive_integers_and_memory)
{
    expect_checks_to_hold(KERNELS "pointers.cl", "", 4);
}

Test(constructs, work_items_take_their_own_paths)
{
    expect_checks_to_hold(KERNELS "control.cl", "", 2);
}

Test(constructs, goto_and_case_reach_any_label)
{
    expect_checks_to_hold(KERNELS "jumps.cl", "", 2);
}

Test(constructs, barriers_work_in_loops_branches_and_helpers)
{
    expect_checks_to_hold(KERNELS "barriers.cl", "", 4);
}

Test(constructs, generic_pointers_know_their_space)
{
    expect_checks_to_hold(KERNELS "generic.cl", "-cl-std=CL2.0", 4);
}

typedef struct settings {
    int8_t tag;
    alignas(8) int64_t big;
    float weights[3];
} settings;

Test(constructs, every_kind_of_argument_arrives)
{
    static const int64_t expected[3][11] = {
        {-3, 65535, 1LL << 40, 2, -9, 321, 999, 1, 104, 30, 1},
        {-2, 65535, 1LL << 40, 2, -9, 321, 999, 2, 4, 20, 1},
        {-1, 65535, 1LL << 40, 2, -9, 321, 999, 3, 4, 10, 1},
    };
    static const int32_t vector[4] = {1, 20, 300, 4000};
    static const int32_t table[3] = {10, 20, 30};
    for (size_t t = 0; t < TWIN_COUNT(twin_test_targets); t++) {
        int64_t out[3][11] = {0};
        twin_test_program *program = build(twin_test_targets[t], KERNELS "arguments.cl", "");
        TWIN_ASSERT_OK(
            TWIN_TEST_RUN(program, "receive", twin_test_range(3, 3), TWIN_TEST_ARRAY(out),
                          TWIN_TEST_VALUE(int8_t, -3), TWIN_TEST_VALUE(uint16_t, 65535),
                          TWIN_TEST_VALUE(uint64_t, 1ULL << 40), TWIN_TEST_VALUE(float, 2.5F),
                          TWIN_TEST_VALUE(double, -9.5), twin_test_value(vector, sizeof vector),
                          TWIN_TEST_VALUE(settings, -1, 1000, {1, 2, 3}),
                          TWIN_TEST_VALUE(settings, 0, 0, {4, 5, 6}), TWIN_TEST_INPUT(table),
                          twin_test_local(sizeof table), twin_test_buffer(NULL, 0)));
        cr_assert_arr_eq(out, expected, sizeof out, "%s", twin_test_targets[t].name);
        twin_test_destroy(program);
    }
}

static void expect_location(const uint32_t *got, const twin_range *range, uint64_t linear)
{
    cr_assert_eq(*got++, range->dims);
    for (uint32_t d = 0; d < 4; d++, got += 7) {
        uint32_t global = d < range->dims ? (uint32_t)range->global[d] : 1;
        uint32_t local = d < range->dims ? (uint32_t)range->local[d] : 1;
        uint32_t offset = d < range->dims ? (uint32_t)range->offset[d] : 0;
        uint32_t at = (uint32_t)(linear % global);
        uint32_t expected[7] = {offset + at, global,     offset,        at % local,
                                local,       at / local, global / local};
        cr_assert_arr_eq(got, expected, sizeof expected, "dimension %u of %u", d, range->dims);
        linear /= global;
    }
}

Test(constructs, work_items_know_their_place_in_one_to_three_dimensions)
{
    for (size_t t = 0; t < TWIN_COUNT(twin_test_targets); t++) {
        twin_test_program *program = build(twin_test_targets[t], KERNELS "arguments.cl", "");
        twin_range range = {.global = {10, 6, 4}, .local = {5, 3, 2}, .offset = {1000, 7, 90}};
        uint64_t items = 1;
        for (range.dims = 1; range.dims <= 3; range.dims++) {
            uint32_t out[240][29] = {0};
            items *= range.global[range.dims - 1];
            TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "locate", range, TWIN_TEST_ARRAY(out)));
            for (uint64_t i = 0; i < items; i++) {
                expect_location(out[i], &range, i);
            }
        }
        twin_test_destroy(program);
    }
}

Test(constructs, printf_gets_each_argument_with_its_type)
{
    for (size_t t = 1; t <= 2; t++) {
        twin_test_program *program = build(twin_test_targets[t], KERNELS "arguments.cl", "");
        TWIN_ASSERT_OK(
            TWIN_TEST_RUN(program, "print", twin_test_range(1, 1), TWIN_TEST_VALUE(int, -3)));
        cr_assert_str_eq(twin_test_printed(program),
                         "-3 4294967293 -3 -12884901888 -0.75 ok -3,1 0.500000,-3.000000\n");
        twin_test_destroy(program);
    }
}

Test(constructs, units_share_their_external_names_and_keep_their_static_ones)
{
    static const char *const texts[] = {
        "extern constant int table[]; int scaled(int); static int own(void) { return 1; }\n"
        "kernel void sum(global int *out) { *out = scaled(table[1]) + own(); }",
        "constant int table[] = {5, 7}; static int own(void) { return 100; }\n"
        "int scaled(int n) { return n * FACTOR + own(); }"};
    twin_source_file files[] = {{"a.cl", texts[0], strlen(texts[0])},
                                {"b.cl", texts[1], strlen(texts[1])}};
    twin_source_unit units[] = {{.files = &files[0], .file_count = 1, .options = ""},
                                {.files = &files[1], .file_count = 1, .options = "-DFACTOR=3"}};
    twin_emu_options options = {0};
    twin_test_program *program;
    int out[1] = {0};
    twin_emu_profile(&options.profile);
    TWIN_ASSERT_OK(twin_test_build_source(&program, &options, &(twin_source){units, 2}));
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "sum", twin_test_range(1, 1), TWIN_TEST_ARRAY(out)));
    cr_assert_eq(out[0], 122);
    twin_test_destroy(program);
}
