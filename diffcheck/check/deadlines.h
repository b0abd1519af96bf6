/* The budgets and time limits of every door (docs/limits.md).
 *
 * A verdict may depend on a budget, which counts operations. A time limit that passes can only make
 * a check inconclusive, or show that a device hangs. */
#ifndef TWIN_DIFFCHECK_CHECK_DEADLINES_H
#define TWIN_DIFFCHECK_CHECK_DEADLINES_H

#include "diffcheck/check/options.h"
#include "emu/inspect.h"

enum {
    TWIN_STARTUP_SECONDS = 30, /* for a worker to start, and to list or open its devices */
    TWIN_DEFAULT_BUILD_SECONDS = 120,
    TWIN_OVERDUE_SECONDS = 20 /* before `cltwin run` looks into a launch that has not ended */
};

typedef struct twin_time_limits {
    double build_seconds; /* also for opening and copying */
    double launch_seconds;
} twin_time_limits;

/* What is known of how long a launch takes. A time is 0 unless that run came to its end. */
typedef struct twin_launch_cost {
    uint64_t items;
    double twin_seconds, examination_seconds;
    bool is_faulty; /* the kernel is known to be wrong, so its outputs are not worth a long wait */
} twin_launch_cost;

double twin_check_build_seconds(const twin_check_options *options);
twin_inspect_options twin_examination_limits(const twin_check_options *options);
twin_time_limits twin_twin_limits(const twin_check_options *options, twin_launch_cost cost);
twin_time_limits twin_device_limits(const twin_check_options *options, twin_launch_cost cost);

/* The second run of a device that did not finish within twin_device_limits(). */
typedef struct twin_second_run {
    bool is_hopeless; /* at the device's pace, even a correct launch would not end in time */
    bool is_decisive; /* a device that does not finish it has hung, unless it started late */
    double latest_start;
    twin_time_limits limits;
} twin_second_run;

/* `slowness` is the device's time over the instrumented twin's on a small kernel, and `delay` that
 * of the first run, as in twin_launch_output. */
twin_second_run twin_second_run_limits(const twin_check_options *options, twin_launch_cost cost,
                                       double slowness, double delay);

/* For a reducer's candidate, which may have gained an endless loop. `slowest` is the longest that
 * the device has taken to build and finish an earlier one. */
uint64_t twin_candidate_budget(uint64_t parent_operations);
twin_time_limits twin_candidate_limits(const twin_check_options *options, uint64_t operations,
                                       double slowest);

/* For the build and the launch of a standalone program, on an unknown machine. */
unsigned twin_standalone_seconds(uint64_t operations);

/* Whether a launch that is overdue under `cltwin run` has taken too long for one of its size. */
bool twin_overdue_launch_is_suspect(double twin_seconds);

/* How much longer an isolated device gets for a launch of the library's that has passed
 * `hang_seconds`. `twin_ratio` is the twin's time over the device's in an earlier launch. Both that
 * and `twin_seconds` are 0 where they are not known. */
double twin_guarded_launch_extension(double hang_seconds, double build_seconds, double twin_seconds,
                                     double twin_ratio);

#endif
