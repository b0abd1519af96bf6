/* The library call, on a simulated device that is wrong only now and then. */
#include "diffcheck/reduce/reduce.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static twin_backend_ops faulty_ops;
static const twin_backend_ops *sound_ops;
static unsigned chances;

/* One time in three, a 77 at the start of the first buffer becomes 78. */
static twin_status launch_badly(twin_backend *backend, twin_backend_program *program,
                                const twin_call *call, twin_backend_buffer *const *buffers,
                                twin_launch_output *output)
{
    const twin_status status = sound_ops->launch(backend, program, call, buffers, output);
    int32_t *first = call->arg_count ? twin_emu_buffer_bytes(buffers[0]) : NULL;
    if (first && *first == 77 && ++chances % 3 == 0) {
        *first = 78;
    }
    return status;
}

static twin_status open_faulty(void *target, twin_backend **out)
{
    const twin_status status =
        twin_emu_open(out, &(twin_emu_options){.profile = *(twin_profile *)target});
    sound_ops = (*out)->ops;
    faulty_ops = *sound_ops;
    faulty_ops.launch = launch_badly;
    (*out)->ops = &faulty_ops;
    return status;
}

static twin_status count_steps(void *count, const twin_reduce_progress *progress,
                               const twin_check_request *better)
{
    cr_assert(progress->pass);
    *(unsigned *)count += better != NULL;
    return TWIN_OK;
}

Test(flaky, a_failure_that_misses_the_first_check_is_found_and_kept)
{
    static const char source[] = "kernel void k(global int *out) {\n"
                                 "    for (int i = 1; i < 4; i++) out[i] = i;\n"
                                 "    out[0] = 77;\n"
                                 "}\n";
    int32_t values[4] = {0};
    const twin_source_file file = {"k.cl", source, strlen(source)};
    const twin_source_unit unit = {&file, 1, .options = ""};
    const twin_arg arg = {TWIN_PARAM_BUFFER, .size = sizeof values};
    const twin_memory memory = {.name = "out", .bytes = values, .size = sizeof values};
    const twin_launch launch = {{&unit, 1}, {"k", {.dims = 1, {1}}, &arg, 1}, &memory, 1};
    twin_profile target;
    twin_runner *runner = NULL;
    twin_reduction reduction;
    unsigned steps = 0;
    setenv("CLTWIN_ENGINE", "interpreted", 1);
    twin_emu_profile(&target);
    cr_assert_eq(twin_runner_create(&runner, &(twin_supplier){&target, .open_device = open_faulty}),
                 TWIN_OK);
    const twin_reduce_request request = {{&launch, .target = &target},
                                         .runners = &runner,
                                         .runner_count = 1,
                                         .report = count_steps,
                                         .context = &steps};
    cr_assert_eq(twin_reduce(&reduction, &request), TWIN_OK, "%s", twin_last_error());

    cr_assert(reduction.best.launch && reduction.exhausted);
    cr_assert_eq(twin_result_verdict(&reduction.result), TWIN_VERDICT_DEVICE_BUG);
    cr_assert_str_eq(reduction.best.launch->source.units->files->text,
                     "kernel void k(global int *out)\n{\n    out[0] = 77;\n}\n");
    cr_assert_eq(reduction.progress.size.bytes, 4);
    cr_assert_eq(steps, reduction.progress.steps + 1);
    twin_reduction_release(&reduction);
    twin_runner_destroy(runner);
}
