/* The rules for budgets and time limits, with all of their constants. */
#include "diffcheck/check/deadlines.h"

#include "core/os/machine.h"

#include <math.h>

/* Some twenty minutes of one core. */
static const uint64_t default_budget = UINT64_C(1) << 40;

/* What any launch gets, and the most that one gets unless the user says so. */
static const double least_seconds = 10, most_seconds = 1800;

/* A device that interprets is this much slower than the compiled twin, and pays for each work-item
 * besides. Few devices are the third number of times slower than the instrumented twin. */
static const double interpreter_slowdown = 1000, item_seconds = 1e-4, usual_margin = 10;

/* A GPU that runs one work-item alone is at most this much slower than a twin. */
static const double hang_margin = 50;

/* Drivers finish compiling within a launch, which may take this many times as long as before. */
static const double compile_margin = 2;

/* The share of the usual limit that a kernel gets which is known to be wrong. */
static const double faulty_share = 0.2;

/* What the instrumented twin takes for an operation, and the least that a reducer's candidate gets.
 */
static const double operation_seconds = 1e-9, candidate_seconds = 1.5;

double twin_check_build_seconds(const twin_check_options *options)
{
    return options->build_timeout > 0 ? options->build_timeout : TWIN_DEFAULT_BUILD_SECONDS;
}

/* The user's limit is meant for compiled code, so a short one is stretched for the interpreter. */
twin_inspect_options twin_examination_limits(const twin_check_options *options)
{
    return (twin_inspect_options){
        .operations = options->budget ? options->budget : default_budget,
        .seconds = options->timeout > 0 ? fmax(options->timeout, 3 * least_seconds) : 0,
        .always_finishes = options->suppressions && *options->suppressions,
        .progress = options->progress,
        .progress_context = options->progress_context};
}

static double allowance(twin_launch_cost cost)
{
    double work = cost.examination_seconds > 0 ? usual_margin * cost.examination_seconds
                                               : item_seconds * (double)cost.items +
                                                     interpreter_slowdown * cost.twin_seconds;
    return fmin((least_seconds + work) * twin_machine_slowdown(), most_seconds);
}

static twin_time_limits limits_of(const twin_check_options *options, twin_launch_cost cost,
                                  double seconds)
{
    seconds = options->timeout > 0 ? options->timeout : seconds;
    if (cost.is_faulty) {
        seconds = fmin(seconds, faulty_share * allowance(cost));
    }
    return (twin_time_limits){twin_check_build_seconds(options), seconds};
}

/* A launch that was examined to its end is known to end, so the user's limit does not cut it short.
 */
twin_time_limits twin_twin_limits(const twin_check_options *options, twin_launch_cost cost)
{
    twin_time_limits limits = limits_of(options, cost, 2 * allowance(cost));
    if (cost.examination_seconds > 0 && !cost.is_faulty) {
        limits.launch_seconds = fmax(limits.launch_seconds, 2 * allowance(cost));
    }
    return limits;
}

twin_time_limits twin_device_limits(const twin_check_options *options, twin_launch_cost cost)
{
    return limits_of(options, cost, allowance(cost));
}

twin_second_run twin_second_run_limits(const twin_check_options *options, twin_launch_cost cost,
                                       double slowness, double delay)
{
    twin_time_limits limits = twin_device_limits(options, cost);
    double grace = least_seconds / 2 * twin_machine_slowdown();
    double needed = grace + cost.examination_seconds * fmax(hang_margin, usual_margin * slowness);

    /* A limit that the user has set is stretched for the sake of a verdict, but not without end. */
    double most = options->timeout > 0 ? 2 * (options->timeout + grace) : most_seconds;
    double running = fmin(fmax(needed, limits.launch_seconds + grace), most);
    double compiling = fmin(compile_margin * delay, limits.build_seconds);
    return (twin_second_run){.is_hopeless = cost.examination_seconds * slowness > most,
                             .is_decisive = needed <= running,
                             .latest_start = compiling + grace / 2,
                             .limits = {limits.build_seconds, running + compiling}};
}

uint64_t twin_candidate_budget(uint64_t parent_operations)
{
    return (UINT64_C(1) << 26) + (4 * parent_operations);
}

/* A candidate that hangs is common, and the last check confirms a hang, so the wait is short. */
twin_time_limits twin_candidate_limits(const twin_check_options *options, uint64_t operations,
                                       double slowest)
{
    double usual = candidate_seconds + compile_margin * slowest;
    return (twin_time_limits){
        fmin(twin_check_build_seconds(options), fmax(3 * least_seconds, usual_margin * usual)),
        usual + hang_margin * operation_seconds * (double)operations};
}

unsigned twin_standalone_seconds(uint64_t operations)
{
    return 60 * (unsigned)(1 + 2 * hang_margin * operation_seconds * (double)operations / 60);
}

bool twin_overdue_launch_is_suspect(double twin_seconds)
{
    return hang_margin * twin_seconds < TWIN_OVERDUE_SECONDS;
}

double twin_guarded_launch_extension(double hang_seconds, double build_seconds, double twin_seconds,
                                     double twin_ratio)
{
    double margin =
        twin_ratio > 0 ? fmax(hang_margin, usual_margin / twin_ratio) : interpreter_slowdown;
    return compile_margin * build_seconds +
           (twin_seconds > 0 ? margin * twin_seconds : hang_margin * hang_seconds);
}
