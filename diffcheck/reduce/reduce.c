/* The order of a reduction: a full check, rounds of passes, and a full check again. */
#include "diffcheck/reduce/search.h"

#include "core/os/machine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What takes the most away for the fewest builds. A smaller range makes every later try quicker. */
static const twin_reduce_pass coarse_passes[] = {
    {"macros and headers", TWIN_ONE_BY_ONE, .list = twin_list_flat_source},
    {"work-groups", TWIN_ONE_BY_ONE, .list = twin_list_slow_groups},
    {"lines", TWIN_SOME_AT_ONCE, .list = twin_list_lines},
    {"units", TWIN_ONE_BY_ONE, .list = twin_list_units},
    {"dead code", TWIN_ALL_AT_ONCE, .list_tree = twin_list_dead_code},
    {"large parts", TWIN_ONE_BY_ONE, .list_tree = twin_list_roots, .must_shrink = true},
    {"unreached code", TWIN_ALL_AT_ONCE, .visit = twin_cut_unreached},
    {"statements", TWIN_SOME_AT_ONCE, .visit = twin_cut_statements},
    {"large parts", TWIN_ONE_BY_ONE, .list_tree = twin_list_roots, .must_shrink = true},
    {"detours of values", TWIN_SOME_AT_ONCE, .visit = twin_cut_bypasses},
    {"variables", TWIN_ALL_AT_ONCE, .visit = twin_cut_variables},
    {"terms", TWIN_ONE_BY_ONE, .visit = twin_cut_terms},
    {"parameters", TWIN_ALL_AT_ONCE, .visit = twin_cut_parameters},
    {"fields", TWIN_ALL_AT_ONCE, .visit = twin_cut_members},
    {"branches and loops", TWIN_ONE_BY_ONE, .visit = twin_cut_bodies},
    {"calls", TWIN_ONE_BY_ONE, .visit = twin_cut_calls, .may_grow = true},
    {"blocks", TWIN_ALL_AT_ONCE, .visit = twin_cut_blocks},
    {"variables", TWIN_ALL_AT_ONCE, .visit = twin_cut_variables},
};

static const twin_reduce_pass fine_passes[] = {
    {"work-groups", TWIN_ONE_BY_ONE, .list = twin_list_groups},
    {"options", TWIN_ALL_AT_ONCE, .list = twin_list_options},
    {"structs", TWIN_ONE_BY_ONE, .visit = twin_cut_records, .may_grow = true},
    {"typedefs", TWIN_ALL_AT_ONCE, .visit = twin_cut_aliases},
    {"constants", TWIN_ALL_AT_ONCE, .visit = twin_cut_constants},
    {"qualifiers and pragmas", TWIN_ALL_AT_ONCE, .list_tree = twin_list_words},
    {"parentheses", TWIN_ALL_AT_ONCE, .visit = twin_cut_parentheses},
    {"operands", TWIN_ONE_BY_ONE, .visit = twin_cut_operands},
    {"tables", TWIN_ONE_BY_ONE, .visit = twin_cut_tables},
    {"local sizes", TWIN_ONE_BY_ONE, .list = twin_list_local_sizes},
    {"buffers", TWIN_ONE_BY_ONE, .list = twin_list_sizes},
};

static const twin_reduce_pass plateau_passes[] = {
    {"neighbouring statements", TWIN_ONE_BY_ONE, .visit = twin_cut_neighbours},
    {"shared functions", TWIN_ONE_BY_ONE, .visit = twin_cut_shared_calls},
};

/* Simple data come last, since they hide differences that other steps need. */
static const twin_reduce_pass data_pass = {"data", TWIN_ONE_BY_ONE, .list = twin_list_contents,
                                           .may_grow = true};

enum {
    FLAKY_CHECKS = 8,
    FLAKINESS_RUNS = 20
};

/* Of the budget, the most that is kept back for the last check. */
static const double most_reserve = 0.4;

static bool run_all(twin_search *search, const twin_reduce_pass *passes, size_t count)
{
    bool has_improved = false;
    for (size_t i = 0; i < count; i++) {
        has_improved |= twin_search_run(search, &passes[i]);
    }
    return has_improved;
}

static void run_quick_rounds(twin_search *search)
{
    search->is_thorough = false;
    while (run_all(search, coarse_passes, TWIN_COUNT(coarse_passes)) ||
           run_all(search, fine_passes, TWIN_COUNT(fine_passes))) {
    }
}

/* Whether it has taken a line away. */
static bool run_thorough_round(twin_search *search)
{
    const size_t lines = search->progress.size.lines;
    search->is_thorough = true;
    if (!run_all(search, coarse_passes, TWIN_COUNT(coarse_passes)) &&
        !run_all(search, plateau_passes, TWIN_COUNT(plateau_passes))) {
        run_all(search, fine_passes, TWIN_COUNT(fine_passes));
    }
    run_quick_rounds(search);
    return search->progress.size.lines < lines;
}

/* A fragile failure may let go of one thing only once another has gone. */
static void shrink(twin_search *search)
{
    run_quick_rounds(search);
    while (run_thorough_round(search)) {
    }
    if (twin_search_run(search, &data_pass)) {
        run_quick_rounds(search);
    }
}

static void parse_candidate(void *context)
{
    twin_search *search = context;
    twin_candidate *candidate = search->best;
    twin_arena_require(&candidate->arena,
                       twin_candidate_parse(candidate, search->request->check.target));
}

static twin_status check_best(twin_search *search, twin_reduction *out)
{
    twin_candidate *best = search->best;
    twin_result_release(&out->result);
    twin_check_outputs_release(&out->outputs);
    out->result = (twin_result){0};
    twin_status status =
        best->module ? TWIN_OK : twin_arena_guard(&best->arena, parse_candidate, search);
    return status == TWIN_OK ? twin_goal_check(&search->goal, search->testers->runner, best,
                                               &out->result, &out->outputs)
                             : status;
}

/* Goes back through the steps, ever faster, until the full check agrees with the quick one. */
static twin_status confirm(twin_search *search, twin_reduction *out)
{
    twin_status status = TWIN_OK;
    for (size_t back = 1; status == TWIN_OK; back *= 2) {
        for (int i = 0; i < (search->goal.recurrence == TWIN_RECURS_SOMETIMES ? FLAKY_CHECKS : 1) &&
                        status == TWIN_OK;
             i++) {
            status = check_best(search, out);
            if (status == TWIN_OK &&
                twin_goal_is_met(&search->goal, &out->result, &out->outputs.device)) {
                return TWIN_OK;
            }
        }
        if (!search->best->parent) {
            break;
        }
        for (size_t i = 0; i < back && search->best->parent; i++) {
            twin_candidate *parent = search->best->parent;
            twin_candidate_destroy(search->best);
            search->best = parent;
        }
        out->exhausted = false;
    }
    return status;
}

static bool is_same_outcome(const twin_launch *launch, const twin_outcome *a, const twin_outcome *b)
{
    bool is_same = a->step == b->step;
    for (size_t i = 0; is_same && a->step == TWIN_STEP_DONE && i < launch->memory_count; i++) {
        is_same = memcmp(twin_outcome_bytes(a, launch, i), twin_outcome_bytes(b, launch, i),
                         launch->memories[i].size) == 0;
    }
    return is_same;
}

/* Whether a device that has matched does anything else in a few more runs. */
static bool is_flaky(twin_search *search, const twin_reduction *out)
{
    const double seconds = twin_check_build_seconds(&search->request->check.options);
    twin_launch launch = search->best->launch;
    bool is_same = true;
    launch.call.range = out->result.range;
    for (int i = 0; i < FLAKINESS_RUNS && is_same && !twin_search_is_over(search); i++) {
        twin_outcome again;
        twin_runner_run(search->testers->runner, NULL, &launch,
                        (twin_time_limits){seconds, seconds}, &again);
        is_same = is_same_outcome(&launch, &out->outputs.device, &again);
        twin_outcome_release(&again);
    }
    return !is_same;
}

/* A failure that comes and goes may be away for the first check. */
static twin_status check_first(twin_search *search, twin_reduction *out)
{
    twin_status status = check_best(search, out);
    if (status == TWIN_OK && twin_result_verdict(&out->result) == TWIN_VERDICT_MATCH &&
        out->outputs.device.step == TWIN_STEP_DONE && is_flaky(search, out)) {
        for (int i = 0; i < FLAKY_CHECKS && status == TWIN_OK && !twin_search_is_over(search) &&
                        !twin_result_is_failure(&out->result);
             i++) {
            status = check_best(search, out);
        }
    }
    return status;
}

static twin_status shrink_and_confirm(twin_search *search, twin_reduction *out)
{
    const twin_candidate *confirmed = search->best;
    shrink(search);
    out->exhausted = !twin_search_is_over(search);
    if (search->status != TWIN_OK || search->best == confirmed) {
        return search->status;
    }
    search->progress.pass = "the last check";
    twin_search_report(search, false);
    return confirm(search, out);
}

static twin_status reduce(twin_search *search, twin_reduction *out)
{
    const twin_reduce_request *request = search->request;
    search->progress.start = search->progress.size = twin_candidate_size(search->best);
    search->progress.pass = "the first check";
    twin_status status = check_first(search, out);
    if (status != TWIN_OK || !twin_result_is_failure(&out->result)) {
        return status;
    }
    const double check_seconds = twin_clock_now() - search->started;
    search->best->launch.call.range = out->result.range;
    twin_candidate_close(search->best);
    status = twin_arena_guard(&search->best->arena, parse_candidate, search);
    if (status != TWIN_OK) {
        return status;
    }
    twin_search_report(search, true);

    /* The first check has built the kernel several times, and no one build takes longer. */
    const bool has_hung = out->outputs.device.status == TWIN_ERR_TIMEOUT;
    for (size_t i = 0; i < request->runner_count; i++) {
        search->testers[i].slowest =
            has_hung ? 0 : fmin(check_seconds / 2, TWIN_DEFAULT_BUILD_SECONDS);
    }
    twin_goal_set(&search->goal, search->testers, search->best, &out->result, &out->outputs.device);
    search->deadline -= fmin(check_seconds, most_reserve * request->seconds);
    status = shrink_and_confirm(search, out);

    /* What earlier candidates left in a device may have made later ones fail. */
    if (status == TWIN_OK && !out->exhausted && !twin_search_is_over(search) &&
        twin_result_is_failure(&out->result) && search->goal.method != TWIN_TEST_CHECK) {
        const bool is_steady = search->goal.method == TWIN_TEST_DEVICE &&
                               search->goal.recurrence == TWIN_RECURS_ALWAYS;
        search->goal.recurrence = is_steady ? TWIN_RECURS_AFRESH : search->goal.recurrence;
        search->goal.method = is_steady ? TWIN_TEST_DEVICE : TWIN_TEST_CHECK;
        search->seen = search->refused = (twin_map){0};
        status = shrink_and_confirm(search, out);
    }
    return status;
}

twin_status twin_reduce(twin_reduction *out, const twin_reduce_request *request)
{
    *out = (twin_reduction){0};
    twin_search search = {.request = request,
                          .goal = {.request = request},
                          .testers = calloc(request->runner_count, sizeof(twin_tester)),
                          .best = twin_candidate_create(request->check.launch),
                          .started = twin_clock_now(),
                          .deadline = twin_clock_deadline(request->seconds)};
    twin_status status = search.testers && search.best ? TWIN_OK : twin_fail_memory();
    for (size_t i = 0; status == TWIN_OK && i < request->runner_count; i++) {
        search.testers[i].runner = request->runners[i];
    }
    status = status == TWIN_OK ? reduce(&search, out) : status;
    if (status == TWIN_OK && twin_result_is_failure(&out->result)) {
        out->best = twin_goal_request(&search.goal, search.best);
        search.progress.size = twin_candidate_size(search.best);
    }
    out->candidate = search.best;
    out->progress = search.progress;
    out->progress.seconds = twin_clock_now() - search.started;
    twin_arena_release(&search.arena);
    free(search.testers);
    return status;
}

void twin_reduction_release(twin_reduction *reduction)
{
    twin_check_outputs_release(&reduction->outputs);
    twin_result_release(&reduction->result);
    while (reduction->candidate) {
        twin_candidate *parent = reduction->candidate->parent;
        twin_candidate_destroy(reduction->candidate);
        reduction->candidate = parent;
    }
    reduction->best = (twin_check_request){0};
}
