/* The manual's table of faults against settings. Each cell is run, in a process of its own, and
 * every fault is simulated. */
#include "api/runtime/runtime.h"
#include "tests/unit/api/runtime/fallback/fixture.h"
#include "tests/unit/api/runtime/fallback/layer/failing.h"

#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(table, .init = policy_set_up, .fini = policy_tear_down);

enum {
    LAUNCHES = 24,
    LATE = 10 /* the launch from which a late fault can show */
};

/* The device "narrow-long" gets the sum wrong, but only once that passes 32 bits. */
static const char source[] = "kernel void k(global long *x, long step, int mode)\n"
                             "{\n"
                             "    size_t i = get_global_id(0);\n"
                             "    x[i] = mode % 10 == 7 ? x[i] + step : x[i] ^ 1;\n"
                             "#if RACES\n"
                             "    x[get_global_size(0)] = i;\n"
                             "#endif\n"
                             "}\n";

typedef struct fault {
    const char *row;
    const char *device;            /* a simulated one, or NULL for PoCL */
    const char *variable, *number; /* for the failing layer */
    twin_reason reason;            /* that shows that it has occurred */
    bool is_late_mode, is_late_step, races, transfers;
} fault;

static const fault faults[] = {
    {"A kernel is miscompiled", "narrow-long", .reason = TWIN_REASON_WRONG_RESULT},
    {"The same, in a kernel with a harmless race", "narrow-long",
     .reason = TWIN_REASON_KERNEL_FAULT, .races = true},
    {"The same, in a branch that only later arguments take", "narrow-long",
     .reason = TWIN_REASON_WRONG_RESULT, .is_late_mode = true},
    {"The same, for later values only, on the same path", "narrow-long",
     .reason = TWIN_REASON_WRONG_RESULT, .is_late_step = true},
    {"A later write loses bytes", NULL, "FAILING_WRITE", "11", TWIN_REASON_WRONG_RESULT,
     .transfers = true},
    {"A later read flips a bit", NULL, "FAILING_READ", "11", TWIN_REASON_DEVICE_LOST,
     .transfers = true},
    {"The build fails", "failed-build", .reason = TWIN_REASON_BUILD_FAILED},
    {"A later launch fails", NULL, "FAILING_LAUNCH", "11", .reason = TWIN_REASON_LAUNCH_FAILED},
    {"The device is lost", "device-lost:10", .reason = TWIN_REASON_LAUNCH_FAILED},
    {"The driver crashes", "crash:10", .reason = TWIN_REASON_CRASH},
    {"The driver hangs", "hang:10", .reason = TWIN_REASON_HANG},
};

typedef struct setting {
    twin_policy policy;
    uint32_t flags;
    double sample_percent;
} setting;

static const setting columns[] = {{TWIN_POLICY_DEFAULT, 0, 0},
                                  {TWIN_POLICY_DEFAULT, TWIN_IN_PROCESS, 0},
                                  {TWIN_POLICY_SAMPLE, 0, -1},
                                  {TWIN_POLICY_FALLBACK, 0, 0}};

/* A queued launch's failure, and a device that no longer answers, are told as its loss. */
static void hear(const twin_fallback *fallback, void *user)
{
    twin_reason *awaited = user;
    bool is_loss = fallback->reason == TWIN_REASON_DEVICE_LOST;
    if (fallback->reason == *awaited || (is_loss && *awaited == TWIN_REASON_LAUNCH_FAILED)) {
        *awaited = TWIN_REASON_NONE;
    }
}

static bool is_right(twin_buffer *x, const int64_t *expected)
{
    int64_t found[ITEMS];
    return twin_buffer_read(x, 0, sizeof found, found) == TWIN_OK &&
           memcmp(found, expected, sizeof found) == 0;
}

static bool application(const fault *row, twin_context *context, bool can_hang)
{
    context->settings.slow_check_seconds = INFINITY;
    twin_program *program = NULL;
    twin_kernel *kernel = NULL;
    twin_buffer *x = NULL;
    twin_program_options options = TWIN_PROGRAM_OPTIONS_INIT;
    options.build_options = row->races ? "-DRACES=1" : "-DRACES=0";
    int64_t expected[ITEMS + 1] = {0};
    bool right = !twin_program_create(&program, context, source, &options) &&
                 !twin_kernel_create(&kernel, program, "k") &&
                 !twin_buffer_create(&x, context, sizeof expected, NULL);
    for (int n = 0; right && n < LAUNCHES; n++) {
        const int mode = row->is_late_mode && n < LATE ? 0 : 7;
        const int64_t step = row->is_late_step && n < LATE ? 1 : INT64_C(1) << 40;
        if (row->transfers) {
            expected[ITEMS - 1] += 100;
            twin_buffer_write(x, 0, sizeof expected, expected);
        }
        alarm(can_hang && n == LATE);
        right = !FIXTURE_SET(kernel, twin_arg_buffer(x), twin_arg_int(step), twin_arg_int(mode)) &&
                !fixture_launch(kernel, TWIN_MODE_DEFAULT, ITEMS);
        for (int i = 0; i < ITEMS; i++) {
            expected[i] = mode ? expected[i] + step : expected[i] ^ 1;
        }
        right &= !row->transfers || is_right(x, expected);
    }
    return right && is_right(x, expected);
}

static const char *outcome(const fault *row, setting column)
{
    static const char *const words[] = {"right", "wrong", "right, with no callback"};
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        twin_reason awaited = row->reason;
        twin_context *context = NULL;
        twin_context_options options = policy_options(row->device);
        options.policy = column.policy;
        options.flags = column.flags | TWIN_NO_TRUST_RECORDS;
        options.sample_percent = column.sample_percent;
        options.hang_seconds = row->reason == TWIN_REASON_HANG ? 0.5 : 0;
        options.on_fallback = hear;
        options.user = &awaited;
        if (row->variable) {
            failing_attach();
            setenv(row->variable, row->number, 1);
        }
        setenv("CLTWIN_VERDICT_SECONDS", "600", 1);
        signal(SIGSEGV, SIG_DFL);
        bool right = twin_context_create(&context, &options) == TWIN_OK &&
                     application(row, context, column.flags && row->reason == TWIN_REASON_HANG);
        twin_context_destroy(context);
        _exit(!right ? 1 : awaited ? 2 : 0);
    }
    int ending = 0;
    cr_assert_eq(waitpid(child, &ending, 0), child);
    if (WIFSIGNALED(ending)) {
        return WTERMSIG(ending) == SIGALRM ? "hangs" : "dies";
    }
    return (size_t)WEXITSTATUS(ending) < TWIN_COUNT(words) ? words[WEXITSTATUS(ending)] : "fails";
}

/* Under `sample`, a fault is first run with no samples, and if that is wrong, with them. */
static const char *cell(const fault *row, setting column)
{
    const char *found = outcome(row, column);
    if (column.policy != TWIN_POLICY_SAMPLE || row->transfers || strcmp(found, "wrong") != 0) {
        return found;
    }
    column.sample_percent = 1e-9;
    return strcmp(outcome(row, column), "right") == 0 ? "repaired" : found;
}

Test(table, is_what_happens, .timeout = 600)
{
    twin_text table = {0};
    for (size_t i = 0; i < TWIN_COUNT(faults); i++) {
        twin_text_format(&table, "| %s |", faults[i].row);
        for (size_t k = 0; k < TWIN_COUNT(columns); k++) {
            twin_text_format(&table, " %s |", cell(&faults[i], columns[k]));
        }
        twin_text_add(&table, "\n");
    }
    const char *manual;
    size_t length;
    TWIN_ASSERT_OK(twin_file_load(&policy_scratch.arena, TWIN_SOURCE_DIR "/docs/fallback.md",
                                  1 << 20, &manual, &length));
    const char *expected =
        twin_arena_format(&policy_scratch.arena, "---|\n%s\n", twin_text_string(&table));
    twin_text_release(&table);
    cr_assert(strstr(manual, expected), "docs/fallback.md lacks these rows:\n%s", expected);
}
