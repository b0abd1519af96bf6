/* Runs the twin with one copy of the inputs and one exchange with a worker. Most launches agree bit
 * for bit, and need no more than this. All else is left to twin_check(). */
#include "api/layer/checker/checker.h"
#include "core/os.h"
#include "core/range.h"

#include <string.h>
#include <xxhash.h>

enum {
    MARGIN = 4096 + 256, /* round each memory: it takes small overruns, and staggers cache sets */
    ALIGNMENT = 128,
    KEPT_PERFORMERS = 4
};

static const double least_seconds = 5;
static const double seconds_per_item = 2e-5;

struct twin_performer {
    twin_performer *next;
    twin_emu_options options;
    twin_backend *backend; /* NULL while there is no worker */
    uint64_t generation;   /* counts the workers */
    twin_backend_buffer *buffer;
    uint64_t size, ready; /* the bytes of that, and those that have pages */
};

static void dismiss(twin_performer *performer)
{
    if (performer->backend) {
        performer->backend->ops->buffer_destroy(performer->backend, performer->buffer);
        performer->backend->ops->close(performer->backend);
    }
    *performer = (twin_performer){performer->next, performer->options,
                                  .generation = performer->generation + 1};
}

void twin_checker_release_performers(twin_checker *checker)
{
    for (twin_performer *performer = checker->performers; performer; performer = performer->next) {
        dismiss(performer);
    }
}

static bool is_built(const twin_checked_program *program)
{
    return program->built && program->generation == program->performer->generation;
}

void twin_rehearsal_forget(twin_checked_program *program)
{
    if (is_built(program)) {
        program->performer->backend->ops->program_destroy(program->performer->backend,
                                                          program->built);
    }
    program->built = NULL;
    program->performer = NULL;
}

static twin_performer *find_performer(twin_checker *checker, const twin_profile *target)
{
    size_t working = 0;
    for (twin_performer *performer = checker->performers; performer; performer = performer->next) {
        if (memcmp((const char *)&performer->options.profile, (const char *)target,
                   sizeof *target) == 0) {
            return performer;
        }
        working += performer->backend != NULL;
    }
    if (working >= KEPT_PERFORMERS) {
        twin_checker_release_performers(checker);
    }
    twin_performer *performer = TWIN_NEW(&checker->arena, twin_performer);
    memcpy(&performer->options.profile, target, sizeof *target);
    performer->next = checker->performers;
    return checker->performers = performer;
}

static twin_status get_ready(twin_checker *checker, twin_checked_program *program, uint64_t size)
{
    twin_performer *performer = program->performer;
    twin_status status = performer->backend
                             ? TWIN_OK
                             : twin_worker_open(&performer->backend, &checker->worker,
                                                &performer->options, sizeof performer->options);
    twin_backend *backend = performer->backend;
    if (!backend) {
        return status == TWIN_OK ? twin_fail_memory() : status;
    }
    twin_worker_set_time_limit(backend, twin_check_build_seconds(&checker->options));
    if (!is_built(program)) {
        program->generation = performer->generation;
        status = backend->ops->program_build(backend, &program->built, &program->source, NULL);
    }
    if (status == TWIN_OK && size > performer->size) {
        /* Pages cost nothing until they are used. */
        uint64_t room = 2 * size;
        backend->ops->buffer_destroy(backend, performer->buffer);
        status = backend->ops->buffer_create(backend, &performer->buffer, room);
        performer->size = status == TWIN_OK ? room : 0;
        performer->ready = 0;
    }
    if (status == TWIN_OK) {
        twin_memory_advise_needed(twin_worker_buffer_bytes(performer->buffer), &performer->ready,
                                  size);
    }
    return status;
}

/* Has the kernel compiled first, so that the launch's time limit need not allow for that. */
static twin_status prepare(twin_checked_kernel *kernel, const twin_call *call)
{
    const twin_checked_program *program = kernel->program;
    const uint64_t *local = call->range.local;
    const uint64_t traits[] = {local[0], local[1], local[2], program->generation,
                               (uintptr_t)program->built};
    uint64_t hash = XXH3_64bits(traits, sizeof traits);
    if (kernel->prepared == hash) {
        return TWIN_OK;
    }
    kernel->prepared = hash;
    twin_text answer = {0};
    twin_status status = twin_worker_inspect(program->performer->backend, program->built, call,
                                             &program->performer->buffer, "", 0, &answer);
    twin_text_release(&answer);
    return status;
}

/* The launch's call, with its memories laid one after another in a single buffer. */
static twin_call lay_out(twin_hearing *self, uint64_t *places, uint64_t *size)
{
    *size = MARGIN;
    for (size_t i = 0; i < self->launch.memory_count; i++) {
        places[i] = *size;
        *size += (self->launch.memories[i].size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + MARGIN;
    }
    twin_call call = self->launch.call;
    twin_arg *args = twin_arena_copy(&self->arena, call.args, call.arg_count * sizeof *args);
    for (size_t i = 0; i < call.arg_count; i++) {
        if (args[i].memory != TWIN_NO_MEMORY) {
            args[i].offset += places[args[i].memory];
            args[i].memory = 0;
        }
    }
    call.args = args;
    return call;
}

static twin_status perform(twin_hearing *self, const twin_call *call, const uint64_t *places,
                           bool stands_in)
{
    const twin_checked_program *program = self->kernel->program;
    twin_performer *performer = program->performer;
    char *bytes = twin_worker_buffer_bytes(performer->buffer);
    const void **results =
        TWIN_NEW_ARRAY(&self->arena, const void *, self->launch.memory_count + 1);
    for (size_t i = 0; i < self->launch.memory_count; i++) {
        const twin_memory *memory = &self->launch.memories[i];
        results[i] = memcpy(bytes + places[i], memory->bytes, memory->size);
    }
    double items = (double)twin_range_items(&call->range);
    twin_worker_set_time_limit(performer->backend, stands_in
                                                       ? self->request.options.timeout
                                                       : least_seconds + items * seconds_per_item);
    twin_launch_output output = {0};
    twin_status status = performer->backend->ops->launch(performer->backend, program->built, call,
                                                         &performer->buffer, &output);
    if (stands_in) {
        twin_text_append(&self->printed, output.printed.data, output.printed.length);
    }
    twin_text_release(&output.printed);
    self->result.twin_seconds = output.seconds;
    self->twin = status == TWIN_OK ? results : NULL;
    return status;
}

twin_status twin_hearing_rehearse(twin_hearing *self, bool stands_in)
{
    twin_checked_program *program = self->kernel->program;
    uint64_t *places = TWIN_NEW_ARRAY(&self->arena, uint64_t, self->launch.memory_count + 1);
    uint64_t size = 0;
    twin_call call = lay_out(self, places, &size);
    if (!program->performer) {
        program->performer = find_performer(self->checker, program->target);
    }
    twin_status status = get_ready(self->checker, program, size);
    status = status == TWIN_OK ? prepare(self->kernel, &call) : status;
    status = status == TWIN_OK ? perform(self, &call, places, stands_in) : status;
    if (status == TWIN_ERR_CRASH || status == TWIN_ERR_TIMEOUT) {
        dismiss(program->performer);
    }
    return status;
}
