/* Vector loads and stores, halves, asynchronous copies and generic pointers. */
#include "tests/unit/emu/builtins/memory/programs.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

static twin_test_program *build(const twin_test_target *target)
{
    return program_build(*target, PROGRAM_PATH("transfers.cl"), "-cl-std=CL3.0");
}

Test(vload, moves_exactly_its_components_in_every_address_space)
{
    enum {
        ROW = 65
    };
    static const int written[4] = {12, 8, 64, 16};
    int16_t in[ROW];
    for (int i = 0; i < ROW; i++) {
        in[i] = (int16_t)(-100 * i - 1);
    }
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        int16_t out[4][ROW] = {0};
        twin_test_program *program = build(target);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "vectors", twin_test_range(4, 4),
                                     TWIN_TEST_ARRAY(out), TWIN_TEST_INPUT(in),
                                     TWIN_TEST_INPUT(in)));
        for (int row = 0; row < 4; row++) {
            for (int i = 0; i < ROW; i++) {
                cr_assert_eq(out[row][i], i >= 1 && i <= written[row] ? in[i] : 0, "%s: %d of %d",
                             target->name, i, row);
            }
        }
        twin_test_destroy(program);
    }
}

/* The halves are for rte, rtz, rtp and rtn. */
static const struct {
    double value;
    uint16_t halves[4];
} known[] = {
    {1 + 0x1p-11, {0x3c00, 0x3c00, 0x3c01, 0x3c00}},
    {1 + 0x1p-11 + 0x1p-40, {0x3c01, 0x3c00, 0x3c01, 0x3c00}}, /* a tie, if first made a float */
    {1 - 0x1p-40, {0x3c00, 0x3bff, 0x3c00, 0x3bff}},
    {-(1 + 0x3p-11), {0xbc02, 0xbc01, 0xbc01, 0xbc02}},
    {65520, {0x7c00, 0x7bff, 0x7c00, 0x7bff}},
    {-1e300, {0xfc00, 0xfbff, 0xfbff, 0xfc00}},
    {INFINITY, {0x7c00, 0x7c00, 0x7c00, 0x7c00}},
    {0x1p-25, {0x0000, 0x0000, 0x0001, 0x0000}},
    {-1e-300, {0x8000, 0x8000, 0x8000, 0x8001}},
    {-0.0, {0x8000, 0x8000, 0x8000, 0x8000}},
};

enum {
    HALF_VALUES = 4096
};

/* The known values, then values on and beside halves and the ties between them. */
static double value_to_round(size_t i)
{
    if (i < TWIN_COUNT(known)) {
        return known[i].value;
    }
    static const double steps[] = {0, 0x1p-30, 0.25, 0.5 - 0x1p-30, 0.5, 0.5 + 0x1p-30, 0.999};
    cl_half bits = (cl_half)(i * 7919 % 0x7bff);
    double low = cl_half_to_float(bits), high = cl_half_to_float((cl_half)(bits + 1));
    return (i % 2 ? -1 : 1) * (low + (high - low) * steps[i % TWIN_COUNT(steps)]);
}

Test(vstore_half, rounds_once_in_each_mode_from_float_and_double)
{
    static const cl_half_rounding_mode modes[] = {CL_HALF_RTE, CL_HALF_RTZ, CL_HALF_RTP,
                                                  CL_HALF_RTN};
    static double doubles[HALF_VALUES];
    static float floats[HALF_VALUES];
    static uint16_t out[HALF_VALUES][8];
    for (size_t i = 0; i < HALF_VALUES; i++) {
        doubles[i] = value_to_round(i);
        floats[i] = (float)fmax(doubles[i], -1e38);
    }
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        memset(out, 0, sizeof out);
        twin_test_program *program = build(target);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "round_to_half", twin_test_range(HALF_VALUES, 64),
                                     TWIN_TEST_ARRAY(out), TWIN_TEST_INPUT(floats),
                                     TWIN_TEST_INPUT(doubles)));
        for (size_t i = 0; i < HALF_VALUES; i++) {
            uint16_t expected[8];
            for (size_t m = 0; m < 4; m++) {
                expected[m] = cl_half_from_float(floats[i], modes[m]);
                expected[4 + m] = i < TWIN_COUNT(known) ? known[i].halves[m]
                                                        : cl_half_from_double(doubles[i], modes[m]);
            }
            cr_assert_arr_eq(out[i], expected, sizeof expected, "%s: %a", target->name, doubles[i]);
        }
        twin_test_destroy(program);
    }
}

Test(vstore_half, packs_3_vectors_unless_they_are_aligned)
{
    const uint16_t one_to_eight[] = {0x3c00, 0x4000, 0x4200, 0x4400,
                                     0x4500, 0x4600, 0x4700, 0x4800};
    const uint16_t expected[20] = {0x3c01, 0x4001, 0x4201, 0x4401, 0x4501, 0x4601, 0,
                                   0,      0x3bff, 0x3fff, 0x41ff, 0,      0x44ff, 0x45ff,
                                   0x46ff, 0,      0x3c00, 0x4000, 0x4200, 0x4400};
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        uint16_t out[20] = {0};
        float floats[2] = {0};
        twin_test_program *program = build(target);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "half_vectors", twin_test_range(2, 2),
                                     TWIN_TEST_ARRAY(out), TWIN_TEST_ARRAY(floats),
                                     TWIN_TEST_INPUT(one_to_eight)));
        cr_assert_arr_eq(out, expected, sizeof out, "%s", target->name);
        cr_assert(floats[0] == 8 && floats[1] == 7, "%s", target->name);
        twin_test_destroy(program);
    }
}

Test(async_copy, gathers_and_scatters_3_vectors_as_4_vectors)
{
    int32_t in[42][4], expected[63][4] = {0};
    for (int i = 0; i < 42 * 4; i++) {
        in[i / 4][i % 4] = i + 1;
    }
    for (size_t i = 0; i < 21; i++) {
        memcpy(expected[3 * i], in[2 * (20 - i)], sizeof in[0]);
    }
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        int32_t out[63][4] = {0};
        char bytes[] = "abcdefgh";
        twin_test_program *program = build(target);
        twin_range group = {.dims = 2, .global = {3, 2, 1}, .local = {3, 2, 1}};
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "copies", group, TWIN_TEST_ARRAY(out),
                                     TWIN_TEST_ARRAY(bytes), TWIN_TEST_INPUT(in)));
        cr_assert_arr_eq(out, expected, sizeof out, "%s", target->name);
        cr_assert_str_eq(bytes, "abcdabch");
        twin_test_destroy(program);
    }
}

Test(generic_pointers, know_their_address_space_and_keep_their_type)
{
    const int32_t in[] = {1}, expected[3][2] = {{101, 2}, {202, 1}, {303, 0}};
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        int32_t out[3][2] = {0};
        twin_test_program *program = build(target);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "spaces", twin_test_range(3, 3), TWIN_TEST_ARRAY(out),
                                     TWIN_TEST_INPUT(in)));
        cr_assert_arr_eq(out, expected, sizeof out, "%s", target->name);
        twin_test_destroy(program);
    }
}
