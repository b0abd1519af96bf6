/* Contexts under a policy. */
#include "tests/unit/api/runtime/fallback/fixture.h"

#include "api/runtime/runtime.h"

#include <math.h>

const char policy_source[] = "kernel void triple(global long *x) { x[get_global_id(0)] *= 3; }\n"
                             "kernel void add(global int *x) { x[2 * get_global_id(0)] += 2; }\n";
twin_scratch policy_scratch;
static twin_text heard;

void policy_set_up(void)
{
    policy_scratch = twin_scratch_create();
}

void policy_tear_down(void)
{
    fixture_release();
    twin_scratch_destroy(&policy_scratch);
    twin_text_release(&heard);
}

static void hear(const twin_fallback *fallback, void *user)
{
    twin_text_format(user, "%s %s: %s\n", twin_reason_name(fallback->reason),
                     fallback->kernel ? fallback->kernel : "-", fallback->message);
    cr_assert_eq(fallback->kernel != NULL, fallback->run != NULL);
    cr_assert(!fallback->run || fallback->run->fallback == fallback->reason);
}

twin_context_options policy_options(const char *fault)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    options.policy = TWIN_POLICY_SAMPLE;
    options.flags = TWIN_IN_PROCESS;
    options.simulate = fault;
    options.on_fallback = hear;
    options.user = &heard;
    options.sample_percent = -1;
    options.trust_folder = policy_scratch.path;
    return options;
}

twin_context *policy_context(const char *fault)
{
    twin_context_options options = policy_options(fault);
    return fixture_context_with(&options);
}

twin_kernel *policy_kernel(twin_context *context, const char *name, twin_buffer **buffer)
{
    const int64_t values[ITEMS] = {0x100000001, 0x100000001, 0x100000001, 0x100000001};
    twin_kernel *kernel = fixture_kernel(context, policy_source, name);
    *buffer = fixture_buffer(context, values, sizeof values);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(*buffer)));
    return kernel;
}

void policy_expect(twin_buffer *buffer, int64_t value)
{
    FIXTURE_EXPECT(buffer, int64_t, value, value, value, value);
}

const char *policy_launches(twin_kernel *kernel, int count)
{
    char *letters = twin_arena_alloc(&policy_scratch.arena, (size_t)count + 1, 1);
    for (int i = 0; i < count; i++) {
        TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, ITEMS));
        const twin_run *run = twin_kernel_last_run(kernel);
        size_t letter = run->kept == TWIN_MODE_HOST ? 0 : run->outputs ? 1 : 2;
        letters[i] = "tvd"[letter];
        twin_context_collect_verdicts(kernel->program->context, INFINITY);
    }
    return letters;
}

const char *policy_heard(void)
{
    return twin_text_string(&heard);
}
