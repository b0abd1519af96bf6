/* Running tests/unit/api/layer/app under `cltwin run`, in the scratch folder of
 * tests/unit/api/cli/fixture.h. */
#ifndef TWIN_TESTS_LAYER_RUNNING_H
#define TWIN_TESTS_LAYER_RUNNING_H

#include "tests/unit/api/cli/fixture.h"

enum {
    APP_IS_WRONG = 10
};

/* Its arguments are flags, APP and the scenes. */
#define RUN(...) CLI_RUN("run", "--json", "report.out", __VA_ARGS__)
#define APP "--", TWIN_APP

void run_set_up(void);

/* The last report's result for a kernel and verdict: its index, and one of its numbers. Both assert
 * that there is exactly one. */
size_t run_row(const char *kernel, const char *verdict);
long long run_count(const char *kernel, const char *verdict, const char *key);

/* The driver then adds 1 too many in `bump` where the step is 10, which is a simulated fault. */
void run_plant_fault(void);

/* See sabotage/sabotage.c. */
void run_sabotage(const char *fault);

#define ASSERT_COUNT(kernel, verdict, key, count)                                                  \
    cr_assert_eq(run_count(kernel, verdict, key), count, "%s of %s is %lld in:\n%s", key, kernel,  \
                 run_count(kernel, verdict, key), cli_output())

#endif
