/* Runs the example's pipeline on a driver that is made to fail. All the faults are simulated.
 *
 *   faults                 on each simulated device, which must spoil the output if it is believed
 *   calls [COUNT [SEED]]   fails each OpenCL call in turn, once and for good; or COUNT of them
 *   kills [COUNT [SEED]]   kills the worker at COUNT random moments (default 200)
 *
 * Every frame must be right, and no descriptor, process or OpenCL object may be left. Memory is
 * LeakSanitizer's to watch. */
#include "api/examples/pipeline/pipeline.h"
#include "tests/unit/api/runtime/fallback/layer/failing.h"

#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    WIDTH = 72,
    HEIGHT = 40,
    REASONS = TWIN_REASON_UNVERIFIED + 1
};

typedef struct trial {
    twin_context_options options;
    int frames;
    atomic_bool goes_on; /* past `frames`, while this is set */
    atomic_int frames_done;
    long heard[REASONS];
} trial;

static unsigned short random_state[3];

static void hear(const twin_fallback *fallback, void *user)
{
    ((trial *)user)->heard[fallback->reason]++;
}

/* One frame is verified, and the later ones run on trust. No call depends on a clock. */
static void trial_start(trial *self, int frames)
{
    *self = (trial){.options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT), .frames = frames};
    self->options.policy = TWIN_POLICY_SAMPLE;
    self->options.flags = TWIN_NO_TRUST_RECORDS | TWIN_IN_PROCESS;
    self->options.verify_first = 1;
    self->options.sample_percent = -1;
    self->options.replay_seconds = 1e9;
    self->options.on_fallback = hear;
    self->options.user = self;
}

static bool output_is_right(trial *self)
{
    static uint8_t rgb[3 * WIDTH * HEIGHT];
    static uint16_t out[WIDTH * HEIGHT];
    const pipeline_settings settings = {WIDTH, HEIGHT, 0.8F};
    const char *path = PIPELINE_KERNELS;
    twin_context *context = NULL;
    twin_program *kernels = NULL;
    pipeline *stages = NULL;
    bool failed = twin_context_create(&context, &self->options) ||
                  twin_program_load(&kernels, context, &path, 1, NULL) ||
                  pipeline_create(&stages, context, kernels, settings);
    bool is_right = true;
    for (int frame = 0; !failed && (frame < self->frames || self->goes_on); frame++) {
        picture_make(rgb, WIDTH, HEIGHT, (unsigned)frame);
        failed = pipeline_run(stages, rgb, out) != TWIN_OK;
        is_right &= pipeline_count_errors(settings, rgb, out) == 0;
        self->frames_done++;
    }
    if (failed) {
        printf("a call failed: %s\n", twin_last_error());
    }
    pipeline_destroy(stages);
    twin_program_destroy(kernels);
    twin_context_destroy(context);
    return is_right && !failed;
}

/* This process adopts the hidden workers. Those that were just killed get some time to end. */
static bool has_process_left(void)
{
    for (int tries = 0; tries < 10000; tries++) {
        pid_t ended = waitpid(-1, NULL, WNOHANG);
        if (ended == -1) {
            return false;
        }
        usleep(ended ? 0 : 1000);
    }
    return true;
}

static size_t descriptors(void)
{
    glob_t found;
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* What went wrong, or NULL. */
static const char *trial_run(trial *self)
{
    size_t before = descriptors();
    if (!output_is_right(self)) {
        return "the output is wrong";
    }
    if (has_process_left()) {
        return "a process is left";
    }
    return descriptors() > before ? "a descriptor is left" : NULL;
}

static void reasons_add(long *total, const trial *self)
{
    for (int i = 0; i < REASONS; i++) {
        total[i] += self->heard[i];
    }
}

static void reasons_print(const long *total)
{
    for (int i = 0; i < REASONS; i++) {
        if (total[i]) {
            printf("  %s: %ld\n", twin_reason_name((twin_reason)i), total[i]);
        }
    }
}

static int run_faults(void)
{
    static const struct {
        const char *name;
        twin_reason reason;
    } faults[] = {
        {"local-cas", TWIN_REASON_WRONG_RESULT},
        {"dropped-barrier", TWIN_REASON_WRONG_RESULT},
        {"narrow-long", TWIN_REASON_WRONG_RESULT},
        {"shifted-fields", TWIN_REASON_WRONG_RESULT},
        {"inaccurate-builtin", TWIN_REASON_WRONG_RESULT},
        {"failed-build", TWIN_REASON_BUILD_FAILED},
        {"crash:14", TWIN_REASON_CRASH},
        {"hang:14", TWIN_REASON_HANG},
        {"device-lost:14", TWIN_REASON_DEVICE_LOST},
    };
    int failures = 0;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        twin_reason reason = faults[i].reason;
        trial self;
        trial_start(&self, 2);
        self.options.simulate = faults[i].name;
        if (reason == TWIN_REASON_CRASH || reason == TWIN_REASON_HANG) {
            self.options.flags = TWIN_NO_TRUST_RECORDS;
        }
        self.options.hang_seconds = reason == TWIN_REASON_HANG ? 2 : 0;
        const char *problem = trial_run(&self);
        problem = problem || self.heard[reason] ? problem : "the callback did not hear of it";
        self.options.policy = TWIN_POLICY_FALLBACK;
        if (!problem && reason == TWIN_REASON_WRONG_RESULT && output_is_right(&self)) {
            problem = "the fault does not bite";
        }
        printf("%s (simulated): %s\n", faults[i].name, problem ? problem : "right");
        failures += problem != NULL;
    }
    return failures;
}

static int run_calls(long count)
{
    failing_control *control = failing_attach();
    trial self;
    trial_start(&self, 3);
    int failures = !output_is_right(&self);
    long calls = control->calls, runs = count ? count : 2 * calls, struck = 0;
    long total[REASONS] = {0};
    for (long run = 0; run < runs; run++) {
        long at = count ? nrand48(random_state) % calls : run / 2;
        *control = (failing_control){.fail_at = at + 1, .stays_failed = run % 2};
        trial_start(&self, 3);
        const char *problem = trial_run(&self);
        problem = problem || !control->objects ? problem : "an OpenCL object is left";
        if (problem) {
            printf("call %ld, %s, failing %s: %s\n", at + 1, control->failed,
                   control->stays_failed ? "for good" : "once", problem);
        }
        failures += problem != NULL;
        struck += control->failed != NULL;
        reasons_add(total, &self);
    }
    printf("%ld runs with a simulated failure among %ld OpenCL calls: %d went wrong\n", struck,
           calls, failures);
    reasons_print(total);
    return failures + (struck < runs);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A living child of a process that runs the worker program, or 0. */
static pid_t worker_under(pid_t parent)
{
    char wanted[64];
    glob_t found;
    pid_t worker = 0;
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && !worker; i++) {
        char line[128] = "";
        FILE *file = fopen(found.gl_pathv[i], "re");
        const char *rest = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
        for (const char *state = "RSD"; rest && *state; state++) {
            int length = snprintf(wanted, sizeof wanted, " (cltwin-worker) %c %d ", *state, parent);
            worker = strncmp(rest, wanted, (size_t)length) ? worker : (pid_t)strtol(line, NULL, 10);
        }
        if (file) {
            fclose(file);
        }
    }
    globfree(&found);
    return worker;
}

/* A worker that this process started, or 0. We have adopted the parent that hides it. */
static pid_t own_worker(void)
{
    pid_t parent = worker_under(getpid());
    return parent ? worker_under(parent) : 0;
}

typedef struct killer {
    trial *victim;
    double start_seconds; /* from the start of a run to the end of its first frame */
    long wanted, landed;
} killer;

/* A third of the kills fall in discovery, building and verifying, or in doing those again. The rest
 * fall among the launches that run on trust. */
static void *kill_some(void *context)
{
    killer *self = context;
    for (long i = 0; i < self->wanted; i++) {
        bool is_early = erand48(random_state) < 1.0 / 3;
        for (int frame = self->victim->frames_done + 2;
             !is_early && self->victim->goes_on && self->victim->frames_done < frame;) {
            usleep(200);
        }
        usleep((useconds_t)(erand48(random_state) * (is_early ? self->start_seconds : 0.01) * 1e6));
        pid_t worker = own_worker();
        self->landed += worker && kill(worker, SIGKILL) == 0;
    }
    self->victim->goes_on = false;
    return NULL;
}

static int run_kills(long count)
{
    trial self;
    killer hand = {.victim = &self};
    int failures = 0, runs = 0;
    for (int warming = 0; warming < 2; warming++) {
        double start = now();
        trial_start(&self, 1);
        self.options.flags = TWIN_NO_TRUST_RECORDS;
        failures += trial_run(&self) != NULL;
        hand.start_seconds = now() - start;
    }
    long total[REASONS] = {0};
    for (; hand.landed < count && !failures && runs < 4 * count; runs++) {
        trial_start(&self, 0);
        self.options.flags = TWIN_NO_TRUST_RECORDS;
        self.goes_on = true;
        hand.wanted = count - hand.landed < 3 ? count - hand.landed : 3;
        size_t before = descriptors();
        pthread_t thread;
        pthread_create(&thread, NULL, kill_some, &hand);
        bool is_right = output_is_right(&self);
        self.goes_on = false;
        pthread_join(thread, NULL);
        bool leaks = has_process_left() || descriptors() > before;
        if (!is_right || leaks) {
            printf("run %d: %s\n", runs,
                   is_right ? "a process or a descriptor is left" : "the output is wrong");
            failures++;
        }
        reasons_add(total, &self);
    }
    printf("%ld simulated crashes in %d runs: %d went wrong\n", hand.landed, runs, failures);
    reasons_print(total);
    return failures + (hand.landed < count || !total[TWIN_REASON_CRASH]);
}

int main(int argc, char **argv)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const char *what = argc > 1 ? argv[1] : "";
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    setenv("CLTWIN_VERDICT_SECONDS", "600", 1);
    random_state[1] = (unsigned short)(argc > 3 ? strtol(argv[3], NULL, 10) : 1);
    printf("seed %u\n", random_state[1]);
    if (strcmp(what, "faults") == 0) {
        return run_faults() != 0;
    }
    if (strcmp(what, "calls") == 0) {
        return run_calls(count) != 0;
    }
    if (strcmp(what, "kills") == 0) {
        return run_kills(count ? count : 200) != 0;
    }
    fputs("usage: fallback_stress faults | calls [COUNT [SEED]] | kills [COUNT [SEED]]\n", stderr);
    return 2;
}
