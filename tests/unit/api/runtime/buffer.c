/* Buffers: transfers, regions, and where the bytes stay. */
#include "tests/unit/api/runtime/fixture.h"

TestSuite(buffer, .fini = fixture_release);

static const char increment[] = "kernel void up(global uchar *x) { x[get_global_id(0)]++; }";

Test(buffer, bad_transfers_are_refused_and_change_nothing)
{
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    twin_buffer *a = fixture_buffer(context, "abcdefgh", 8), *made;
    twin_buffer *foreign = fixture_buffer(fixture_context(TWIN_MODE_HOST), NULL, 8);
    char room[16];
    TWIN_ASSERT_FAILS(twin_buffer_create(&made, context, 0, NULL), TWIN_ERR_ARGUMENT, "size");
    TWIN_ASSERT_FAILS(twin_buffer_create(&made, context, UINT64_MAX, NULL), TWIN_ERR_MEMORY,
                      "18446744073709551615");
    TWIN_ASSERT_FAILS(twin_buffer_write(a, 6, 3, "xyz"), TWIN_ERR_ARGUMENT, "ends at byte 9");
    TWIN_ASSERT_FAILS(twin_buffer_read(a, UINT64_MAX, 2, room), TWIN_ERR_ARGUMENT, "overflows");
    TWIN_ASSERT_FAILS(twin_buffer_copy(a, 0, a, 2, 3), TWIN_ERR_ARGUMENT, "overlap");
    TWIN_ASSERT_FAILS(twin_buffer_copy(a, 0, foreign, 0, 3), TWIN_ERR_ARGUMENT, "one context");
    fixture_expect(a, "abcdefgh", 8);
}

Test(buffer, regions_are_rows_and_slices)
{
    twin_context *context = fixture_context(TWIN_MODE_HOST);
    twin_buffer *grid = fixture_buffer(context, "................", 16);
    const twin_region right = {{2, 0, 0}, 4, 8}, left = {{0, 0, 0}, 4, 8};
    TWIN_ASSERT_OK(twin_buffer_write_region(grid, &right, "abcdefgh", NULL, (uint64_t[]){2, 2, 2}));
    TWIN_ASSERT_OK(twin_buffer_copy_region(grid, &left, grid, &right, (uint64_t[]){1, 2, 2}));
    fixture_expect(grid, "a.abc.cde.efg.gh", 16);
    char column[] = "-----";
    TWIN_ASSERT_OK(twin_buffer_read_region(grid, &(twin_region){{3, 2, 0}, 4, 0}, column,
                                           &(twin_region){{1, 0, 0}, 2, 0}, (uint64_t[]){1, 2, 1}));
    cr_assert_str_eq(column, "-f-h-");
}

Test(buffer, moves_only_when_the_other_side_needs_it)
{
    twin_context *context = fixture_context(TWIN_MODE_DEVICE);
    twin_kernel *kernel = fixture_kernel(context, increment, "up");
    twin_buffer *x = fixture_buffer(context, NULL, 64), *copy = fixture_buffer(context, NULL, 64);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x)));
    const struct {
        twin_mode mode;
        uint64_t moved;
    } steps[] = {{TWIN_MODE_HOST, 0},  {TWIN_MODE_DEVICE, 64}, {TWIN_MODE_DEVICE, 0},
                 {TWIN_MODE_HOST, 64}, {TWIN_MODE_HOST, 0},    {TWIN_MODE_DEVICE, 64}};
    for (size_t i = 0; i < TWIN_COUNT(steps); i++) {
        TWIN_ASSERT_OK(twin_buffer_write(x, 1, 1, &(uint8_t){100}));
        TWIN_ASSERT_OK(fixture_launch(kernel, steps[i].mode, 64));
        cr_assert_eq(twin_kernel_last_run(kernel)->bytes_moved, steps[i].moved, "step %zu", i);
        cr_assert_eq(twin_kernel_last_run(kernel)->kept, steps[i].mode);
        FIXTURE_EXPECT(x, uint8_t, (uint8_t)(i + 1), 101);
    }
    TWIN_ASSERT_OK(twin_buffer_copy(copy, 0, x, 0, 64));
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(copy)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEVICE, 64));
    cr_assert_eq(twin_kernel_last_run(kernel)->bytes_moved, 0);
    FIXTURE_EXPECT(copy, uint8_t, 7, 102);
}

enum {
    BYTES = 64
};

static uint64_t below(unsigned *seed, unsigned limit)
{
    return (uint64_t)rand_r(seed) % limit;
}

static twin_region random_region(unsigned *seed)
{
    return (twin_region){
        {below(seed, 8), below(seed, 2), 0}, 3 + below(seed, 3), 15 + below(seed, 3)};
}

static void model_copy(uint8_t *to, twin_region a, const uint8_t *from, twin_region b,
                       const uint64_t extent[3])
{
    for (uint64_t i = 0; i < extent[0] * extent[1] * extent[2]; i++) {
        uint64_t x = i % extent[0], y = i / extent[0] % extent[1], z = i / extent[0] / extent[1];
        to[a.origin[0] + x + (a.origin[1] + y) * a.row_pitch + z * a.slice_pitch] =
            from[b.origin[0] + x + (b.origin[1] + y) * b.row_pitch + z * b.slice_pitch];
    }
}

Test(buffer, any_mix_of_transfers_and_launches_agrees_with_plain_arrays)
{
    twin_context *context = fixture_context(TWIN_MODE_DEVICE);
    twin_kernel *kernel = fixture_kernel(context, increment, "up");
    twin_buffer *buffers[] = {fixture_buffer(context, NULL, BYTES),
                              fixture_buffer(context, NULL, BYTES)};
    uint8_t models[2][BYTES] = {{0}}, noise[BYTES], got[BYTES] = {0}, wanted[BYTES] = {0};
    unsigned seed = 7;
    for (int step = 0; step < 600; step++) {
        uint64_t one = below(&seed, 2),
                 extent[3] = {1 + below(&seed, 3), 1 + below(&seed, 3), 1 + below(&seed, 2)};
        twin_region a = random_region(&seed), b = random_region(&seed);
        switch (below(&seed, 4)) {
        case 0:
            for (size_t i = 0; i < BYTES; i++) {
                noise[i] = (uint8_t)rand_r(&seed);
            }
            TWIN_ASSERT_OK(twin_buffer_write_region(buffers[one], &a, noise, &b, extent));
            model_copy(models[one], a, noise, b, extent);
            break;
        case 1:
            TWIN_ASSERT_OK(twin_buffer_read_region(buffers[one], &a, got, &b, extent));
            model_copy(wanted, b, models[one], a, extent);
            cr_assert_arr_eq(got, wanted, BYTES);
            break;
        case 2:
            TWIN_ASSERT_OK(twin_buffer_copy_region(buffers[one], &a, buffers[1 - one], &b, extent));
            model_copy(models[one], a, models[1 - one], b, extent);
            break;
        default:
            TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(buffers[one])));
            TWIN_ASSERT_OK(
                fixture_launch(kernel, below(&seed, 3) ? TWIN_MODE_DEVICE : TWIN_MODE_HOST, BYTES));
            for (size_t i = 0; i < BYTES; i++) {
                models[one][i]++;
            }
        }
        fixture_expect(buffers[one], models[one], BYTES);
    }
}

Test(buffer, a_fill_repeats_its_pattern_wherever_the_buffer_is)
{
    twin_context *context = fixture_context(TWIN_MODE_DEVICE);
    twin_kernel *kernel =
        fixture_kernel(context, "kernel void k(global uchar *x) { x[get_global_id(0)]++; }", "k");
    twin_buffer *x = fixture_buffer(context, NULL, 9);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x)));
    TWIN_ASSERT_OK(twin_buffer_fill(x, 0, 9, "\1\2\3", 3));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEVICE, 9));
    TWIN_ASSERT_OK(twin_buffer_fill(x, 1, 6, "\7\10", 2));
    FIXTURE_EXPECT(x, uint8_t, 2, 7, 8, 7, 8, 7, 8, 3, 4);
    TWIN_ASSERT_FAILS(twin_buffer_fill(x, 0, 9, "ab", 2), TWIN_ERR_ARGUMENT, "divides");
    TWIN_ASSERT_FAILS(twin_buffer_fill(x, 8, 2, "a", 1), TWIN_ERR_ARGUMENT, "only 9");
}
