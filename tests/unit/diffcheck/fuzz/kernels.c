/* Generated kernels are well defined, repeatable, and keep to the features that were chosen.
 *
 * CLTWIN_RANDOM_COUNT sets how many the first test tries, for after a change of the grammar. */
#include "tests/unit/diffcheck/fuzz/fixture.h"

#include <stdlib.h>

static twin_generator *generator;

static twin_arena grammar;

static void set_up(void)
{
    generator = twin_generator_create(&grammar);
}

static void tear_down(void)
{
    twin_arena_release(&grammar);
}

TestSuite(kernels, .init = set_up, .fini = tear_down);

static void force_all(bool on)
{
    const twin_fuzz_feature *feature = NULL;
    for (size_t i = 0; (feature = twin_generator_feature(generator, i)); i++) {
        TWIN_ASSERT_OK(twin_generator_force(generator, feature->name, on));
    }
}

static void expect_clean(uint64_t seed, uint64_t count)
{
    for (uint64_t number = 1; number <= count; number++) {
        twin_generated made;
        TWIN_ASSERT_OK(twin_generator_make(generator, seed, number, &made));
        run_clean(made.self, number % 2 ? 64 : 32);
        twin_generated_release(&made);
    }
}

/* In how many of the first `count` kernels the text occurs. */
static unsigned kernels_with(const char *text, unsigned count)
{
    unsigned found = 0;
    for (uint64_t number = 1; number <= count; number++) {
        twin_generated made;
        TWIN_ASSERT_OK(twin_generator_make(generator, 1, number, &made));
        found += strstr(made.files[0].text, text) != NULL;
        twin_generated_release(&made);
    }
    return found;
}

Test(kernels, are_clean_under_the_checks)
{
    const char *count = getenv("CLTWIN_RANDOM_COUNT");
    expect_clean(7, count ? strtoull(count, NULL, 10) : 60);
}

Test(kernels, are_clean_with_every_feature_and_with_none)
{
    force_all(true);
    expect_clean(8, 30);
    force_all(false);
    expect_clean(8, 5);
}

Test(kernels, depend_only_on_their_seed_and_number)
{
    static const uint64_t requests[][2] = {{3, 5}, {3, 6}, {4, 5}, {3, 5}};
    twin_generated made[TWIN_COUNT(requests)];
    for (size_t i = 0; i < TWIN_COUNT(made); i++) {
        TWIN_ASSERT_OK(twin_generator_make(generator, requests[i][0], requests[i][1], &made[i]));
    }
    cr_expect_str_eq(made[0].self->name, "fuzz-3-5");
    cr_expect_str_eq(made[0].files[0].text, made[3].files[0].text);
    cr_expect_str_eq(made[0].files[1].text, made[3].files[1].text);
    cr_expect_str_neq(made[0].files[0].text, made[1].files[0].text);
    cr_expect_str_neq(made[0].files[0].text, made[2].files[0].text);
    for (size_t i = 0; i < TWIN_COUNT(made); i++) {
        twin_generated_release(&made[i]);
    }
}

Test(kernels, each_use_only_some_features)
{
    unsigned with_barriers = kernels_with("barrier(", 40);
    cr_expect(with_barriers > 10 && with_barriers < 35, "%u", with_barriers);
    cr_expect_eq(kernels_with("double", 40), 0);
}

Test(kernels, keep_to_the_features_that_are_forced)
{
    TWIN_ASSERT_OK(twin_generator_force(generator, "barriers", false));
    TWIN_ASSERT_OK(twin_generator_force(generator, "float-atomics", true));
    cr_expect_eq(kernels_with("barrier(", 20), 0);
    cr_expect_gt(kernels_with("atomic_cmpxchg((volatile global", 20), 5);
    cr_expect_eq(twin_generator_force(generator, "barrier", true), TWIN_ERR_ARGUMENT);
    cr_expect(strstr(twin_last_error(), "barriers"), "%s", twin_last_error());
}
