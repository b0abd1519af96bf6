/* A case as the benchmark needs it: bound, with its limits, and loaded into a worker. */
#include "tests/tools/bench/bench.h"

#include "core/file.h"
#include "core/os/machine.h"
#include "core/range.h"

#include <stdlib.h>
#include <string.h>

/* Each line has a case's name, "float" or "integer", and a count. */
static twin_status read_operations(bench_subject *subject)
{
    twin_arena *arena = &subject->binding.arena;
    const char *folder = twin_path_folder(arena, subject->source->path);
    const char *path = folder ? twin_path_join(arena, folder, "operations.txt") : NULL;
    const char *start = twin_arena_format(arena, "\n%s ", subject->source->name);
    if (!path || !start) {
        return twin_fail_memory();
    }
    const char *text = "";
    size_t length;
    twin_status status = twin_file_exists(path)
                             ? twin_file_load(arena, path, TWIN_MAX_TEXT_BYTES, &text, &length)
                             : TWIN_OK;
    const char *at = status == TWIN_OK ? strstr(text, start) : NULL;
    if (at) {
        at += strlen(start);
        at += strspn(at, " ");
        subject->arithmetic = *at == 'i' ? BENCH_INTEGER : BENCH_FLOAT;
        subject->operations = strtod(at + strcspn(at, " "), NULL);
    }
    return status;
}

static twin_status bind(bench_subject *subject)
{
    const twin_case *source = subject->source;
    size_t kernel;
    if (!twin_module_find(subject->module, source->kernel, &kernel)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s: there is no kernel `%s`", source->path,
                         source->kernel);
    }
    subject->signature = twin_module_signature(subject->module, kernel);
    twin_range_rules rules = {.required_local = subject->signature->required_local,
                              .non_uniform_groups = true};
    twin_status status = twin_range_check(&source->range, &rules);
    if (status == TWIN_OK) {
        status = twin_case_bind(&subject->binding, source, subject->signature, source->seed);
    }
    if (status == TWIN_OK && subject->binding.launch.memory_count > BENCH_MAX_MEMORIES) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s has more than %d buffers", source->path,
                         BENCH_MAX_MEMORIES);
    }
    return status;
}

twin_status bench_subject_load(bench_subject *out, const char *path)
{
    *out = (bench_subject){0};
    twin_profile profile;
    twin_emu_profile(&profile);
    twin_status status = twin_case_load(&out->source, path, NULL);
    if (status == TWIN_OK) {
        status = twin_module_create(&out->module, &out->source->source, &profile, NULL);
    }
    status = status == TWIN_OK ? bind(out) : status;
    return status == TWIN_OK ? read_operations(out) : status;
}

void bench_subject_release(bench_subject *subject)
{
    twin_binding_release(&subject->binding);
    twin_module_destroy(subject->module);
    twin_case_destroy(subject->source);
}

uint64_t bench_subject_bytes(const bench_subject *subject)
{
    const twin_launch *launch = &subject->binding.launch;
    uint64_t bytes = 0;
    for (size_t m = 0; m < launch->memory_count; m++) {
        bytes += launch->memories[m].size;
    }
    return bytes;
}

double bench_arithmetic_limit(const bench_plan *plan, const bench_subject *subject)
{
    return subject->operations / plan->peaks[subject->arithmetic];
}

double bench_memory_limit(const bench_subject *subject)
{
    uint64_t bytes = bench_subject_bytes(subject);
    return (double)bytes / bench_bandwidth(bytes);
}

static twin_status load(const bench_session *session, size_t memory)
{
    const twin_memory *initial = &session->launch->memories[memory];
    return session->worker->ops->buffer_write(session->worker, session->buffers[memory], 0,
                                              initial->size, initial->bytes);
}

twin_status bench_session_start(bench_session *session)
{
    twin_backend *worker = session->worker;
    const twin_launch *launch = session->launch;
    twin_status status = TWIN_OK;
    for (size_t m = 0; m < launch->memory_count && status == TWIN_OK; m++) {
        status = worker->ops->buffer_create(worker, &session->buffers[m], launch->memories[m].size);
        status = status == TWIN_OK ? load(session, m) : status;
    }
    double start = twin_clock_now();
    if (status == TWIN_OK) {
        status = worker->ops->program_build(worker, &session->program, &launch->source, NULL);
    }
    session->build_seconds = twin_clock_now() - start;
    return status;
}

void bench_session_end(bench_session *session)
{
    twin_backend *worker = session->worker;
    for (size_t m = 0; m < BENCH_MAX_MEMORIES && session->buffers[m]; m++) {
        worker->ops->buffer_destroy(worker, session->buffers[m]);
    }
    if (session->program) {
        worker->ops->program_destroy(worker, session->program);
    }
}

twin_status bench_session_turn(bench_session *session, const bench_turn *turn, twin_text *times)
{
    twin_status status = TWIN_OK;
    for (size_t m = 0; m < BENCH_MAX_MEMORIES && status == TWIN_OK; m++) {
        status = turn->restored[m] ? load(session, m) : TWIN_OK;
    }
    return status == TWIN_OK
               ? twin_worker_inspect(session->worker, session->program, &session->launch->call,
                                     session->buffers, turn, sizeof *turn, times)
               : status;
}
