/* Budgets of operations, the time limit, and reports of progress. */
#include "tests/unit/emu/sanitize/trial.h"

#include <omp.h>

Test(limits, a_loop_that_only_uses_up_the_budget_is_named_and_is_no_finding)
{
    outcome o =
        RUN("\nfor (ulong i = 0; i != ~0ul; i++) out[gid] = 1;", .options.operations = 1000000);
    cr_expect(!o.report.complete && o.fault_count == 0, "%s", o.faults);
    cr_expect_eq(o.report.stop, TWIN_INSPECT_BUDGET);
    cr_expect_eq(o.report.loop_place.line, 2);
}

static void count_call(void *calls, uint64_t done, uint64_t groups)
{
    cr_expect(done <= groups && omp_get_thread_num() == 0);
    ++*(int *)calls;
}

Test(limits, operations_are_counted_alike_in_batches_and_on_threads)
{
    int calls = 0;
    trial t = {"for (int i = 0; i < gid % 999; i++) out[gid] += i;", .global = 4096,
               .options = {.singly = true, .progress = count_call, .progress_context = &calls}};
    omp_set_num_threads(1);
    uint64_t needed = trial_run(t).report.operations;
    cr_expect_gt(calls, 0);
    for (int way = 0; way < 4; way++) {
        omp_set_num_threads(1 + way / 2 * 2);
        t.options = (twin_inspect_options){.operations = needed, .singly = way % 2};
        outcome o = trial_run(t);
        cr_expect(o.report.complete && o.report.operations == needed, "way %d", way);
        t.options.operations--;
        cr_expect_eq(trial_run(t).report.stop, TWIN_INSPECT_BUDGET, "way %d", way);
    }
}

Test(limits, the_time_limit_ends_a_run_without_a_finding)
{
    outcome o = RUN("for (ulong i = 0; i != ~0ul; i++) out[gid] = 1;", .options.seconds = 0.01);
    cr_expect(o.report.stop == TWIN_INSPECT_TIME && o.fault_count == 0, "%s", o.faults);
}
