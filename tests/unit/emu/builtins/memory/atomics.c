/* Atomic functions: what each returns and leaves, and that no update is lost. */
#include "tests/unit/emu/builtins/memory/programs.h"

static twin_test_program *build(const twin_test_target *target)
{
    return program_build(*target, PROGRAM_PATH("atomics.cl"), "-cl-std=CL3.0");
}

Test(atomics, of_1_2_return_the_old_value_and_compare_by_their_sign)
{
    const int64_t wrap = INT64_C(1) << 32;
    const int64_t expected[4][13] = {
        {7, 10, 15, -5, -4, -5, -5, -5, 0x7a, 0x17b, 0x6a, 0x6a, 42},
        {7, 10, 15, -5, -4, -5, -5, -5, 0x7a, 0x17b, 0x6a, 0x6a, 42},
        {7, 10, 15, wrap - 5, wrap - 4, wrap - 5, 3, wrap - 9, 0x76, 0x177, 0x66, 0x66, 42},
        {7, 10, 15, -5, -4, -5, 3, -9, 0x76, 0x177, 0x66, 0x66, 42},
    };
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        int64_t log[4][4][13] = {0}, slots[4] = {0};
        twin_test_program *program = build(target);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "walk", twin_test_range(4, 4), TWIN_TEST_ARRAY(log),
                                     TWIN_TEST_INPUT(slots), TWIN_TEST_INPUT(slots)));
        for (int item = 0; item < 4; item++) {
            cr_assert_arr_eq(log[item], expected, sizeof expected, "%s", target->name);
        }
        twin_test_destroy(program);
    }
}

Test(atomics, of_c11_cover_integers_floats_and_flags)
{
    const double expected[22] = {0x1p40, -6,   -6, 12, 4, 5,           6,   9,  0, 1, 1,
                                 1.5,    1.75, -3, 8,  1, 1 - 0x1p-40, 2.5, -1, 0, 1, 0};
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        double log[4][22] = {0};
        int64_t slots[4] = {0};
        twin_test_program *program = build(target);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "walk_c11", twin_test_range(4, 4),
                                     TWIN_TEST_ARRAY(log), TWIN_TEST_INPUT(slots),
                                     TWIN_TEST_INPUT(slots)));
        for (int i = 0; i < 4 * 22; i++) {
            cr_assert_eq(log[i / 22][i % 22], expected[i % 22], "%s: step %d gave %g", target->name,
                         i % 22, log[i / 22][i % 22]);
        }
        twin_test_destroy(program);
    }
}

Test(atomics, lose_no_update_when_all_groups_contend)
{
    enum {
        ITEMS = 40 * 500
    };
    const int64_t n = ITEMS;
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        uint32_t tickets[ITEMS] = {0}, next[1] = {0}, squares[1] = {0};
        int64_t wide[1] = {0};
        float halves[1] = {0};
        twin_test_program *program = build(target);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "contend", twin_test_range(ITEMS, 40),
                                     TWIN_TEST_ARRAY(tickets), TWIN_TEST_ARRAY(next),
                                     TWIN_TEST_ARRAY(wide), TWIN_TEST_ARRAY(halves),
                                     TWIN_TEST_ARRAY(squares)));
        int once = 0;
        for (int i = 0; i < ITEMS; i++) {
            once += tickets[i] == 1;
        }
        cr_assert_eq(once, ITEMS, "%s", target->name);
        cr_assert_eq(wide[0], n * (n - 1) / 2 << 20, "%s", target->name);
        cr_assert_eq(halves[0], 0.5f * ITEMS, "%s", target->name);
        cr_assert_eq(squares[0], (uint32_t)((n - 1) * n * (2 * n - 1) / 6), "%s", target->name);
        twin_test_destroy(program);
    }
}
