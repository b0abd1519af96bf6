/* The kernels of `cltwin fuzz`, for comparing two ways of running them. */
#ifndef TWIN_TESTS_SUPPORT_RANDOM_KERNEL_H
#define TWIN_TESTS_SUPPORT_RANDOM_KERNEL_H

#include "diffcheck/fuzz/fuzz.h"
#include "tests/tools/support/harness.h"

typedef struct twin_random_kernel {
    twin_generated generated;
    twin_module *module;
    twin_binding binding;
    twin_arena arena;
} twin_random_kernel;

/* Kernel `number` of seed 1, with the features that test the twin's own optimiser forced on. `out`
 * must not be moved, and the caller releases it whatever the status. */
twin_status twin_random_kernel_make(twin_random_kernel *out, uint64_t number,
                                    twin_test_target target);
void twin_random_kernel_release(twin_random_kernel *kernel);

/* `*memories` gets what each memory holds afterwards, and lives as long as the kernel. */
twin_status twin_random_kernel_run(twin_random_kernel *kernel, twin_test_target target,
                                   const void ***memories);

/* Fails, naming the place, unless the runs left the same bits. Padding and the choice of NaN are
 * not compared. */
twin_status twin_random_kernel_compare(twin_random_kernel *kernel, const void *const *left,
                                       const void *const *right);

#endif
