/* Lanes and plain agree bit for bit on random kernels.
 *
 * CLTWIN_RANDOM_COUNT sets how many are tried, and CLTWIN_RANDOM_SEED the seed of the first. The
 * source of one that fails is left in the build folder. */
#include "core/file.h"
#include "tests/tools/support/harness.h"
#include "tests/unit/emu/lower/generator.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct outcome {
    uint64_t out[TWIN_RANDOM_OUTPUTS * TWIN_RANDOM_MOST_ITEMS];
    uint32_t counters[TWIN_RANDOM_COUNTERS];
} outcome;

static twin_status run(const twin_random_kernel *kernel, twin_test_target target, outcome *result)
{
    twin_test_program *program;
    twin_status status = twin_test_build(&program, target, twin_text_string(&kernel->source), "");
    memset(result, 0, sizeof *result);
    if (status == TWIN_OK) {
        status = TWIN_TEST_RUN(program, "random", kernel->range, TWIN_TEST_ARRAY(result->out),
                               TWIN_TEST_INPUT(kernel->in), TWIN_TEST_ARRAY(result->counters),
                               TWIN_TEST_VALUE(uint32_t, kernel->n));
    }
    twin_test_destroy(program);
    return status;
}

static twin_status compare(const twin_random_kernel *kernel, const twin_test_target pair[2])
{
    static outcome plain;
    static outcome lanes;
    uint64_t items = kernel->range.global[0] * kernel->range.global[1];
    twin_status status = run(kernel, pair[0], &plain);
    if (status == TWIN_OK) {
        status = run(kernel, pair[1], &lanes);
    }
    for (size_t i = 0; status == TWIN_OK && i < TWIN_COUNT(plain.out); i++) {
        if (plain.out[i] != lanes.out[i]) {
            status = twin_fail(TWIN_ERR_INTERNAL,
                               "out[%" PRIu64 " * items + %" PRIu64 "] is 0x%" PRIx64
                               " with plain and 0x%" PRIx64 " with %s",
                               i / items, i % items, plain.out[i], lanes.out[i], pair[1].name);
        }
    }
    if (status == TWIN_OK && memcmp(plain.counters, lanes.counters, sizeof plain.counters) != 0) {
        status = twin_fail(TWIN_ERR_INTERNAL, "the counters differ with %s", pair[1].name);
    }
    return status;
}

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

Test(random, lanes_agrees_with_plain)
{
    static twin_random_kernel kernel;
    uint64_t first = setting("CLTWIN_RANDOM_SEED", 1);
    uint64_t count = setting("CLTWIN_RANDOM_COUNT", 3);
    for (uint64_t seed = first; seed < first + count; seed++) {
        twin_random_kernel_make(&kernel, seed);
        if (compare(&kernel, &twin_test_targets[seed % 3 ? 0 : 2]) != TWIN_OK) {
            char path[sizeof TWIN_BINARY_DIR + 64];
            snprintf(path, sizeof path, "%s/random-%" PRIu64 ".cl", TWIN_BINARY_DIR, seed);
            cr_expect_fail("%s: %s", path, twin_last_error());
            TWIN_ASSERT_OK(twin_file_write(path, kernel.source.data, kernel.source.length));
        }
        twin_text_release(&kernel.source);
    }
}
