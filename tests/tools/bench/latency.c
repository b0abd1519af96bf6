/* Timing a program's build and its first launch, as an application that has just started meets
 * them: in a new process, which has made its context and its buffers. */
#include "tests/tools/bench/bench.h"

#include "core/os/workspace.h"

#include <stdio.h>
#include <string.h>

static twin_status time_start(const bench_plan *plan, const bench_setup *setup,
                              const bench_subject *subject, twin_text *samples)
{
    bench_session session = {.launch = &subject->binding.launch};
    twin_status status = twin_worker_open(&session.worker, &plan->workers, setup, sizeof *setup);
    if (status != TWIN_OK) {
        return status;
    }
    twin_text first = {0};
    status = bench_session_start(&session);
    if (status == TWIN_OK) {
        const bench_turn turn = {.launches = 1, .counts_kernel_creation = true};
        status = bench_session_turn(&session, &turn, &first);
    }
    if (status == TWIN_OK) {
        double seconds;
        memcpy(&seconds, first.data, sizeof seconds);
        seconds += session.build_seconds;
        twin_text_append(samples, &seconds, sizeof seconds);
    }
    twin_text_release(&first);
    bench_session_end(&session);
    session.worker->ops->close(session.worker);
    return status;
}

static twin_status time_cold_start(const bench_plan *plan, const bench_setup *setup,
                                   const bench_subject *subject, twin_text *samples)
{
    twin_workspace empty;
    twin_status status = twin_workspace_open(&empty, NULL, NULL);
    if (status == TWIN_OK) {
        bench_setup cold = *setup;
        snprintf(cold.cold, sizeof cold.cold, "%s", empty.folder);
        status = time_start(plan, &cold, subject, samples);
        twin_workspace_close(&empty);
    }
    return status;
}

/* With warm caches, a first round fills them and is not counted. */
static void time_starts(const bench_plan *plan, const bench_subject *subject, bool cold,
                        bench_time *times)
{
    twin_text samples[BENCH_MAX_CONTENDERS] = {0}, uncounted = {0};
    bool failed[BENCH_MAX_CONTENDERS] = {0};
    for (unsigned round = cold; round <= plan->runs; round++) {
        for (size_t i = 0; i < plan->contender_count; i++) {
            if (failed[i]) {
                continue;
            }
            twin_status status = (cold ? time_cold_start : time_start)(
                plan, &plan->contenders[i].setup, subject, round ? &samples[i] : &uncounted);
            failed[i] = status != TWIN_OK;
            if (failed[i] || round == plan->runs) {
                bench_time_set(&times[i], plan, status, &samples[i]);
                twin_text_release(&samples[i]);
            }
        }
    }
    twin_text_release(&uncounted);
}

twin_status bench_time_cold(bench_plan *plan, bench_subject *subject, bench_time *times)
{
    time_starts(plan, subject, true, times);
    return TWIN_OK;
}

twin_status bench_time_warm(bench_plan *plan, bench_subject *subject, bench_time *times)
{
    time_starts(plan, subject, false, times);
    return TWIN_OK;
}
