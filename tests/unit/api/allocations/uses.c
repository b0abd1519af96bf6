/* Whichever allocation fails, a use of the library ends in an error, an inconclusive verdict or the
 * right answer, and frees all that it has allocated. A seeded sample of them is tried, or every one
 * if CLTWIN_TEST_ALLOCATIONS is "all". The faulty devices are simulated. */
#include "cltwin.h"
#include "emu/emu.h"
#include "tests/unit/api/allocations/failing.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SAMPLE = 30,
    SEED = 14,
    ITEMS = 8
};

typedef enum outcome {
    RIGHT,
    GAVE_UP = 10,
    WRONG_RESULT,
    WRONG_VERDICT,
    NO_MESSAGE,
    LEAKED
} outcome;

static const char source[] =
    "#define TIMES(x, n) ((x) * (n))\n"
    "kernel void triple(global long *x) {\n"
    "    local long t[8];\n"
    "    size_t i = get_local_id(0);\n"
    "    t[i] = TIMES(x[i], 3);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    x[i] = t[i];\n"
    "}\n"
    "kernel void race(global long *x) { x[0] = get_global_id(0); }\n"
    "kernel void wave(global float2 *x) { x[get_global_id(0)].y = exp(get_global_id(0) * .1f); }\n";

/* What the test at hand does. */
static struct {
    twin_mode mode;
    const char *kernel, *fault;
    twin_verdict verdict;
} use;

static void set_up(void)
{
    setenv("OCL_ICD_VENDORS", "/nonexistent", 1);
    setenv("OMP_NUM_THREADS", "1", 1);
    setenv("CLTWIN_TRUST", "0", 1);
}

TestSuite(allocations, .init = set_up);

static outcome give_up(void)
{
    return *twin_last_error() ? GAVE_UP : NO_MESSAGE;
}

static outcome judge_run(const twin_run *run, const int64_t *values)
{
    const twin_verdict verdict = run->verdict;
    if (use.mode == TWIN_MODE_BOTH && verdict != use.verdict) {
        const bool is_unexplained = use.fault && verdict == TWIN_VERDICT_MISMATCH;
        if (verdict != TWIN_VERDICT_INCONCLUSIVE && !is_unexplained) {
            return WRONG_VERDICT;
        }
    }
    for (int64_t i = 0; i < ITEMS && strcmp(use.kernel, "triple") == 0; i++) {
        if (values[i] != 3 * (INT64_C(1) << 32 | i)) {
            return WRONG_RESULT;
        }
    }
    return use.mode == TWIN_MODE_BOTH && verdict != use.verdict ? GAVE_UP : RIGHT;
}

static outcome launch(void)
{
    int64_t values[ITEMS];
    for (int64_t i = 0; i < ITEMS; i++) {
        values[i] = INT64_C(1) << 32 | i;
    }
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(use.mode);
    options.simulate = use.fault;
    twin_context *context = NULL;
    twin_program *program = NULL;
    twin_kernel *kernel = NULL;
    twin_buffer *buffer = NULL;
    const twin_range range = {1, .global = {ITEMS}, .local = {ITEMS}};
    const bool failed = twin_context_create(&context, &options) ||
                        twin_program_create(&program, context, source, NULL) ||
                        twin_kernel_create(&kernel, program, use.kernel) ||
                        twin_buffer_create(&buffer, context, sizeof values, values) ||
                        twin_kernel_set(kernel, "x", twin_arg_buffer(buffer)) ||
                        twin_kernel_launch(kernel, &range, NULL) ||
                        twin_buffer_read(buffer, 0, sizeof values, values);
    const outcome result = failed ? give_up() : judge_run(twin_kernel_last_run(kernel), values);
    twin_buffer_destroy(buffer);
    twin_kernel_destroy(kernel);
    twin_program_destroy(program);
    twin_context_destroy(context);
    return result;
}

static outcome translate(void)
{
    static size_t right_length;
    const twin_source_unit unit = {&(twin_source_file){"k.cl", source, strlen(source)}, 1,
                                   .options = "-DUNUSED=1"};
    twin_profile profile;
    twin_module *module = NULL;
    twin_text text = {0}, log = {0};
    twin_emu_profile(&profile);
    const bool failed = twin_module_create(&module, &(twin_source){&unit, 1}, &profile, &log) ||
                        twin_module_translate(module, TWIN_TRANSLATE_READABLE, &text);
    right_length = right_length ? right_length : text.length;
    const outcome result = failed ? give_up() : text.length == right_length ? RIGHT : WRONG_RESULT;
    twin_text_release(&text);
    twin_text_release(&log);
    twin_module_destroy(module);
    return result;
}

/* In a child, so that a crash names its allocation too. Gives the status of waitpid(). */
static int attempt(outcome (*work)(void), uint64_t number, bool for_good)
{
    const pid_t child = fork();
    if (child == 0) {
        twin_error_set("%s", "");
        failing_start(number, for_good);
        const outcome result = work();
        _exit((int)(result <= GAVE_UP && failing_live_blocks() ? LEAKED : result));
    }
    int ending = -1;
    waitpid(child, &ending, 0);
    return ending;
}

static void fail_allocations(outcome (*work)(void))
{
    cr_assert_eq(work(), RIGHT, "%s", twin_last_error()); /* which fills the cache */
    failing_start(0, false);
    cr_assert_eq(work(), RIGHT);
    const uint64_t count = failing_stop();
    cr_assert_eq(failing_live_blocks(), 0);

    const char *wanted = getenv("CLTWIN_TEST_ALLOCATIONS");
    const bool tries_all = wanted && strcmp(wanted, "all") == 0;
    unsigned seed = SEED, gave_up = 0;
    for (uint64_t i = 0; i < (tries_all ? 2 * count : SAMPLE); i++) {
        const uint64_t number = 1 + (tries_all ? i / 2 : (uint64_t)rand_r(&seed) % count);
        const int ending = attempt(work, number, i % 2);
        const int result = WIFEXITED(ending) ? WEXITSTATUS(ending) : -WTERMSIG(ending);
        gave_up += result == GAVE_UP;
        if (result != RIGHT && result != GAVE_UP) {
            cr_expect_fail("outcome %d when allocation %lu of %lu fails%s", result, number, count,
                           i % 2 ? ", and all later ones" : "");
        }
    }
    cr_assert_gt(gave_up, 0);
}

static void fail_launches(twin_mode mode, const char *kernel, const char *fault,
                          twin_verdict verdict)
{
    use = (__typeof__(use)){mode, kernel, fault, verdict};
    fail_allocations(launch);
}

Test(allocations, translating)
{
    fail_allocations(translate);
}

Test(allocations, a_compiled_launch)
{
    fail_launches(TWIN_MODE_HOST, "triple", NULL, TWIN_VERDICT_SKIPPED);
}

Test(allocations, an_interpreted_launch)
{
    setenv("CLTWIN_ENGINE", "interpreted", 1);
    fail_launches(TWIN_MODE_HOST, "triple", NULL, TWIN_VERDICT_SKIPPED);
}

Test(allocations, a_clean_kernel_is_never_accused)
{
    fail_launches(TWIN_MODE_BOTH, "triple", NULL, TWIN_VERDICT_MATCH);
}

Test(allocations, a_race_never_matches)
{
    fail_launches(TWIN_MODE_BOTH, "race", NULL, TWIN_VERDICT_KERNEL_BUG);
}

Test(allocations, a_wrong_integer_never_matches)
{
    fail_launches(TWIN_MODE_BOTH, "triple", "narrow-long", TWIN_VERDICT_DEVICE_BUG);
}

Test(allocations, a_float_outside_its_bounds_never_matches)
{
    fail_launches(TWIN_MODE_BOTH, "wave", "inaccurate-builtin", TWIN_VERDICT_DEVICE_BUG);
}

Test(allocations, the_fallback_never_keeps_a_wrong_result)
{
    fail_launches(TWIN_MODE_DEFAULT, "triple", "narrow-long", TWIN_VERDICT_SKIPPED);
}
