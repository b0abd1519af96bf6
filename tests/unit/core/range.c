/* Which ranges are refused, and the choice of a local size. */
#include "core/range.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

static const twin_profile small = {
    .name = "small", .address_bits = 32, .max_group_size = 128, .max_group_dims = {128, 64, 4}};

Test(range, refusals_name_their_cause)
{
    static const uint64_t required[3] = {8, 2, 1};
    static const twin_kernel_limits limits = {.max_group_size = 16};
    const struct {
        twin_range range;
        twin_range_rules rules;
        twin_status status;
        const char *words;
    } cases[] = {
        {{.dims = 4}, {0}, TWIN_ERR_ARGUMENT, "not 4"},
        {{2, {8, 0}, {0}, {0}}, {0}, TWIN_ERR_ARGUMENT, "global size is 0 in dimension 1"},
        {{2, {8, 8}, {4, 0}, {0}}, {0}, TWIN_ERR_ARGUMENT, "local size is 0 in dimension 1"},
        {{1, {10}, {4}, {0}}, {0}, TWIN_ERR_ARGUMENT, "4 does not divide the global size 10"},
        {{1, {2}, {0}, {UINT64_MAX}}, {0}, TWIN_ERR_ARGUMENT, "overflows"},
        {{2, {1ULL << 32, 1ULL << 32}, {0}, {0}}, {0}, TWIN_ERR_ARGUMENT, "overflows"},
        {{1, {8}, {8}, {0}}, {.required_local = required}, TWIN_ERR_ARGUMENT, "(8, 2, 1)"},
        {{2, {8, 3}, {0}, {0}},
         {.required_local = required},
         TWIN_ERR_ARGUMENT,
         "2 does not divide"},
        {{1, {1}, {0}, {UINT32_MAX}}, {.profile = &small}, TWIN_ERR_UNSUPPORTED, "32-bit size_t"},
        {{3, {8, 8, 8}, {1, 1, 8}, {0}}, {.profile = &small}, TWIN_ERR_UNSUPPORTED, "at most 4"},
        {{2, {16, 16}, {16, 16}, {0}}, {.profile = &small}, TWIN_ERR_UNSUPPORTED, "groups of 256"},
        {{1, {32}, {32}, {0}},
         {.limits = &limits},
         TWIN_ERR_UNSUPPORTED,
         "kernel allows at most 16"},
        {{1, {10}, {4}, {0}},
         {.profile = &small, .non_uniform_groups = true},
         TWIN_ERR_UNSUPPORTED,
         "no non-uniform"},
    };
    for (size_t i = 0; i < TWIN_COUNT(cases); i++) {
        TWIN_ASSERT_FAILS(twin_range_check(&cases[i].range, &cases[i].rules), cases[i].status,
                          cases[i].words);
    }
    TWIN_ASSERT_OK(twin_range_check(&(twin_range){1, {10}, {4}, {0}},
                                    &(twin_range_rules){.non_uniform_groups = true}));
}

Test(range, the_chosen_local_size_is_always_valid)
{
    const twin_range_rules rules = {.profile = &small};
    twin_range range = {.dims = 1, .global = {6000}};
    twin_range_choose_local(&range, &rules);
    cr_assert_arr_eq(range.local, ((uint64_t[]){125, 1, 1}), sizeof range.local);

    unsigned seed = 1;
    for (uint32_t i = 0; i < 2000; i++) {
        range = (twin_range){.dims = 1 + i % 3};
        for (int d = 0; d < 3; d++) {
            range.global[d] = 1 + (uint64_t)rand_r(&seed) % 300;
        }
        twin_range_choose_local(&range, &rules);
        cr_assert(twin_range_has_local(&range) && twin_range_check(&range, &rules) == TWIN_OK);
    }
}
