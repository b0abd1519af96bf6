/* Work-group and sub-group functions, against loops over each group's members. */
#include "tests/unit/emu/builtins/memory/programs.h"

#include <math.h>
#include <string.h>

/* A group of 50 x 3 work-items, then a partial one of 7 x 3. */
enum {
    FULL = 150,
    PARTIAL = 21,
    ITEMS = FULL + PARTIAL,
    FOLDS = 10
};
static const twin_range range = {.dims = 2, .global = {57, 3, 1}, .local = {50, 3, 1}};

static twin_test_program *build(twin_test_target target, uint32_t sub_group_size)
{
    target.sub_group_size = sub_group_size;
    return program_build(target, PROGRAM_PATH("collectives.cl"), "-cl-std=CL3.0");
}

static void fill(int32_t in[ITEMS])
{
    for (int i = 0; i < ITEMS; i++) {
        in[i] = (i * 37 + 60) % 101 - 50;
    }
}

/* What FOLDS logs for member `self` of the `count` whose inputs are `x`. */
static void fold(const int32_t *x, int count, int self, double row[FOLDS])
{
    const double identities[FOLDS] = {0, INFINITY, 0, 0, -INFINITY, 0, INT32_MAX, -INFINITY, 1, 0};
    memcpy(row, identities, sizeof identities);
    for (int i = 0; i < count; i++) {
        row[0] += x[i];
        row[1] = fmin(row[1], x[i] * 0.5);
        row[2] = fmax(row[2], (uint32_t)x[i]);
        if (i <= self) {
            row[3] += x[i] * 0x1p-30;
            row[4] = fmax(row[4], x[i] * 0x1p33);
        }
        if (i < self) {
            row[5] += x[i];
            row[6] = fmin(row[6], x[i]);
            row[7] = fmax(row[7], x[i]);
        }
        row[8] = x[i] == -50 ? 0 : row[8];
        row[9] = x[i] > 45 ? 1 : row[9];
    }
}

static void assert_row(const double *actual, const double *expected, int count, const char *target,
                       int item)
{
    for (int i = 0; i < count; i++) {
        cr_assert_eq(actual[i], expected[i], "%s: answer %d of item %d is %g, not %g", target, i,
                     item, actual[i], expected[i]);
    }
}

Test(work_groups, reduce_scan_vote_and_broadcast_also_when_partial)
{
    int32_t in[ITEMS];
    fill(in);
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        double log[ITEMS][12] = {0}, row[12];
        twin_test_program *program = build(*target, 0);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "work_groups", range, TWIN_TEST_ARRAY(log),
                                     TWIN_TEST_INPUT(in)));
        for (int item = 0; item < ITEMS; item++) {
            int first = item < FULL ? 0 : FULL, count = item < FULL ? FULL : PARTIAL;
            int width = count / 3;
            fold(in + first, count, item - first, row);
            row[10] = in[first + 2];
            row[11] = in[first + 2 * width + 1] * 0.25;
            assert_row(log[item], row, 12, target->name, item);
        }
        twin_test_destroy(program);
    }
}

static void check_sub_groups(int size)
{
    int32_t in[ITEMS];
    fill(in);
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        double log[ITEMS][18] = {0}, row[18];
        twin_test_program *program = build(*target, (uint32_t)size);
        TWIN_ASSERT_OK(
            TWIN_TEST_RUN(program, "sub_groups", range, TWIN_TEST_ARRAY(log), TWIN_TEST_INPUT(in)));
        for (int item = 0; item < ITEMS; item++) {
            int group_items = item < FULL ? FULL : PARTIAL, id = item % FULL;
            int lane = id % size, sub_group = id / size, left = group_items - sub_group * size;
            int count = left < size ? left : size;
            const int32_t *x = in + item - lane;
            fold(x, count, lane, row);
            const double rest[] = {x[count - 1],
                                   count,
                                   size,
                                   ceil((double)group_items / size),
                                   ceil((double)FULL / size),
                                   sub_group,
                                   lane,
                                   x[(lane + sub_group % 3) % count]};
            memcpy(row + FOLDS, rest, sizeof rest);
            assert_row(log[item], row, 18, target->name, item);
        }
        twin_test_destroy(program);
    }
}

Test(sub_groups, rotate_in_opencl_c_3_1)
{
    const char *source =
        "kernel void k(global int2 *out) { char id = get_global_id(0); out[id] = "
        "(int2)(sub_group_rotate(id, 3), sub_group_clustered_rotate(id, -1, 4)); }";
    int32_t out[32][2];
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[1], source, "-cl-std=CL3.1"));
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(32, 32), TWIN_TEST_ARRAY(out)));
    twin_test_destroy(program);
    for (int i = 0; i < 32; i++) {
        cr_assert_eq(out[i][0], i / 16 * 16 + (i + 3) % 16);
        cr_assert_eq(out[i][1], i / 4 * 4 + (i + 3) % 4);
    }
}

Test(sub_groups, of_one_work_item_keep_their_own_values)
{
    check_sub_groups(1);
}

Test(sub_groups, need_not_be_a_power_of_two)
{
    check_sub_groups(7);
}

Test(sub_groups, may_be_larger_than_a_work_group)
{
    check_sub_groups(128);
}

Test(sub_groups, shuffle_and_move_blocks)
{
    uint32_t in[4 * 24];
    for (uint32_t i = 0; i < TWIN_COUNT(in); i++) {
        in[i] = 1000 + i;
    }
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        int32_t log[24][8] = {0}, blocks[3][2][8] = {0};
        twin_test_program *program = build(*target, 8);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "shuffles", twin_test_range(24, 24),
                                     TWIN_TEST_ARRAY(log), TWIN_TEST_ARRAY(blocks),
                                     TWIN_TEST_INPUT(in)));
        for (int x = 0; x < 24; x++) {
            int lane = x % 8, first = x - lane;
            const int32_t row[8] = {lane >= 3 ? x - 3 : -1,
                                    lane < 6 ? x + 2 : -1,
                                    x ^ 5,
                                    -(first + 7 - lane),
                                    lane < 5 ? x + 3 : 100 + x - 5,
                                    lane >= 2 ? x - 2 : 100 + x + 6,
                                    lane ? x - 1 : -128,
                                    1000 + 4 * first + 24 + (lane ^ 1)};
            cr_assert_arr_eq(log[x], row, sizeof row, "%s: item %d", target->name, x);
            cr_assert_eq(blocks[x / 8][1][lane], 1000 + 4 * first + lane, "%s", target->name);
        }
        twin_test_destroy(program);
    }
}

/* What divergent_shuffles leaves in a lane of the first sub-group after `steps` of its six. */
static int after_shuffles(int lane, int steps)
{
    if (steps == 0) {
        return lane;
    }
    if (steps % 3 == 1 && lane < 4) {
        return 100 + after_shuffles(lane ^ 1, steps - 1);
    }
    if (steps % 3 == 0 && lane % 2) {
        return 1000 + after_shuffles(lane ^ 2, steps - 1);
    }
    return after_shuffles(steps % 3 == 2 ? (lane + 3) % 8 : lane, steps - 1);
}

Test(sub_groups, shuffle_among_the_work_items_that_take_a_branch)
{
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        int32_t out[16] = {0};
        twin_test_program *program = build(*target, 8);
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "divergent_shuffles", twin_test_range(16, 16),
                                     TWIN_TEST_ARRAY(out)));
        for (int x = 0; x < 16; x++) {
            cr_assert_eq(out[x], x / 8 * 8 + after_shuffles(x % 8, 6), "%s: item %d", target->name,
                         x);
        }
        twin_test_destroy(program);
    }
}
