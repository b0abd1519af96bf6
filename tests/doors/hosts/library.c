/* Launches a case through the C library, and prints its verdict and the kind of its first finding.
 * usage: doors_library both|verify CASE */
#include "cltwin.h"
#include "tests/tools/bench/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static twin_argument argument_of(const twin_arg *arg, twin_buffer *const *buffers)
{
    switch (arg->kind) {
    case TWIN_PARAM_BUFFER:
        return twin_arg_buffer_part(buffers[arg->memory], arg->offset, arg->size);
    case TWIN_PARAM_IMAGE:
        return twin_arg_image(buffers[arg->memory], &arg->image);
    case TWIN_PARAM_LOCAL:
        return twin_arg_local(arg->size);
    case TWIN_PARAM_SAMPLER:
        return twin_arg_sampler(arg->sampler);
    default:
        return twin_arg_bytes(arg->value, arg->size);
    }
}

static twin_status launch_case(twin_context *context, const twin_launch *launch)
{
    const twin_source_unit *unit = launch->source.units;
    twin_program_options options = TWIN_PROGRAM_OPTIONS_INIT;
    options.build_options = unit->options;
    twin_program *program = NULL;
    twin_kernel *kernel = NULL;
    twin_buffer *buffers[BENCH_MAX_MEMORIES] = {0};
    twin_status status = twin_program_load(&program, context, &unit->files[0].name, 1, &options);
    status = status == TWIN_OK ? twin_kernel_create(&kernel, program, launch->call.kernel) : status;
    for (size_t i = 0; i < launch->memory_count && status == TWIN_OK; i++) {
        const twin_memory *memory = &launch->memories[i];
        status = twin_buffer_create(&buffers[i], context, memory->size, memory->bytes);
    }
    for (size_t i = 0; i < launch->call.arg_count && status == TWIN_OK; i++) {
        status = twin_kernel_set_at(kernel, i, argument_of(&launch->call.args[i], buffers));
    }
    twin_launch_options at_once = TWIN_LAUNCH_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    at_once.verify = 1;
    status = status == TWIN_OK ? twin_kernel_launch(kernel, &launch->call.range, &at_once) : status;
    const twin_run *run = twin_kernel_last_run(kernel);
    if (run) {
        const twin_run_finding *first = twin_run_finding_at(run, 0);
        printf("\nverdict: %s %s\n", twin_verdict_name(run->verdict),
               first && first->severity == TWIN_SEVERITY_ERROR ? twin_finding_kind_name(first->kind)
                                                               : "");
        printf("kept: %s\n", run->kept == TWIN_MODE_DEVICE ? "device" : "twin");
    }
    twin_kernel_destroy(kernel);
    twin_program_destroy(program);
    for (size_t i = 0; i < launch->memory_count; i++) {
        twin_buffer_destroy(buffers[i]);
    }
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        return EXIT_FAILURE;
    }
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_BOTH);
    if (strcmp(argv[1], "verify") == 0) {
        options.mode = TWIN_MODE_DEFAULT;
        options.policy = TWIN_POLICY_VERIFY;
        options.flags = TWIN_NO_TRUST_RECORDS;
    }
    twin_context *context = NULL;
    bench_subject subject = {0};
    twin_status status = bench_subject_load(&subject, argv[2]);
    status = status == TWIN_OK ? twin_context_create(&context, &options) : status;
    status = status == TWIN_OK ? launch_case(context, &subject.binding.launch) : status;
    if (status != TWIN_OK) {
        fprintf(stderr, "%s\n", twin_last_error());
    }
    twin_context_destroy(context);
    bench_subject_release(&subject);
    return status == TWIN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
