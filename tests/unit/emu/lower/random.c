/* Lanes and plain agree bit for bit on random kernels.
 *
 * CLTWIN_RANDOM_COUNT sets how many are tried, and CLTWIN_RANDOM_SEED the seed of the first. The
 * case of one that fails is left in the build folder. */
#include "core/file.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/random_kernel.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

static twin_status compare(twin_random_kernel *kernel, uint64_t seed)
{
    const twin_test_target *pair = &twin_test_targets[seed % 3 ? 0 : 2];
    const void **plain = NULL, **lanes = NULL;
    twin_status status = twin_random_kernel_make(kernel, seed, pair[0]);
    status = status == TWIN_OK ? twin_random_kernel_run(kernel, pair[0], &plain) : status;
    status = status == TWIN_OK ? twin_random_kernel_run(kernel, pair[1], &lanes) : status;
    return status == TWIN_OK ? twin_random_kernel_compare(kernel, plain, lanes) : status;
}

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

Test(random, lanes_agrees_with_plain)
{
    uint64_t first = setting("CLTWIN_RANDOM_SEED", 1);
    uint64_t count = setting("CLTWIN_RANDOM_COUNT", 3);
    for (uint64_t seed = first; seed < first + count; seed++) {
        twin_random_kernel kernel;
        if (compare(&kernel, seed) != TWIN_OK) {
            cr_expect_fail("fuzz-1-%" PRIu64 ": %s", seed, twin_last_error());
            for (const twin_embedded_file *file = kernel.generated.files; file->name; file++) {
                const char *path = twin_path_join(&kernel.arena, TWIN_BINARY_DIR, file->name);
                TWIN_ASSERT_OK(twin_file_write(path, file->text, file->length));
            }
        }
        twin_random_kernel_release(&kernel);
    }
}
