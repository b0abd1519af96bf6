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
    KEPT_HANDS = 4
};

static const double least_seconds = 5;
static const double seconds_per_item = 2e-5;

struct twin_stage_hand {
    twin_stage_hand *next;
    twin_emu_options options;
    twin_backend *backend; /* NULL while there is no worker */
    uint64_t generation;   /* counts the workers */
    twin_backend_buffer *buffer;
    uint64_t size, ready; /* the bytes of that, and those that have pages */
};

static void dismiss(twin_stage_hand *hand)
{
    if (hand->backend) {
        hand->backend->ops->buffer_destroy(hand->backend, hand->buffer);
        hand->backend->ops->close(hand->backend);
    }
    *hand = (twin_stage_hand){hand->next, hand->options, .generation = hand->generation + 1};
}

void twin_checker_release_hands(twin_checker *checker)
{
    for (twin_stage_hand *hand = checker->hands; hand; hand = hand->next) {
        dismiss(hand);
    }
}

static bool is_built(const twin_checked_program *program)
{
    return program->built && program->hand_generation == program->hand->generation;
}

void twin_rehearsal_forget(twin_checked_program *program)
{
    if (is_built(program)) {
        program->hand->backend->ops->program_destroy(program->hand->backend, program->built);
    }
    program->built = NULL;
    program->hand = NULL;
}

static twin_stage_hand *find_hand(twin_checker *checker, const twin_profile *target)
{
    size_t working = 0;
    for (twin_stage_hand *hand = checker->hands; hand; hand = hand->next) {
        if (memcmp((const char *)&hand->options.profile, (const char *)target, sizeof *target) ==
            0) {
            return hand;
        }
        working += hand->backend != NULL;
    }
    if (working >= KEPT_HANDS) {
        twin_checker_release_hands(checker);
    }
    twin_stage_hand *hand = TWIN_NEW(&checker->arena, twin_stage_hand);
    memcpy(&hand->options.profile, target, sizeof *target);
    hand->next = checker->hands;
    return checker->hands = hand;
}

static twin_status get_ready(twin_checker *checker, twin_checked_program *program, uint64_t size)
{
    twin_stage_hand *hand = program->hand;
    twin_status status = hand->backend ? TWIN_OK
                                       : twin_worker_open(&hand->backend, &checker->worker,
                                                          &hand->options, sizeof hand->options);
    if (status != TWIN_OK) {
        return status;
    }
    twin_backend *backend = hand->backend;
    twin_worker_set_time_limit(backend, twin_check_build_seconds(&checker->options));
    if (!is_built(program)) {
        program->hand_generation = hand->generation;
        status = backend->ops->program_build(backend, &program->built, &program->source, NULL);
    }
    if (status == TWIN_OK && size > hand->size) {
        /* Pages cost nothing until they are used. */
        uint64_t room = size + checker->settings.memory_bytes / 2;
        backend->ops->buffer_destroy(backend, hand->buffer);
        status = backend->ops->buffer_create(backend, &hand->buffer, room);
        hand->size = status == TWIN_OK ? room : 0;
        hand->ready = 0;
    }
    if (status == TWIN_OK) {
        twin_memory_advise_needed(twin_worker_buffer_bytes(hand->buffer), &hand->ready, size);
    }
    return status;
}

/* Has the kernel compiled first, so that the launch's time limit need not allow for that. */
static twin_status prepare(twin_checked_kernel *kernel, const twin_call *call)
{
    const twin_checked_program *program = kernel->program;
    const uint64_t *local = call->range.local;
    const uint64_t traits[] = {local[0], local[1], local[2], program->hand_generation,
                               (uintptr_t)program->built};
    uint64_t hash = XXH3_64bits(traits, sizeof traits);
    if (kernel->prepared == hash) {
        return TWIN_OK;
    }
    kernel->prepared = hash;
    twin_text answer = {0};
    twin_status status = twin_worker_inspect(program->hand->backend, program->built, call,
                                             &program->hand->buffer, "", 0, &answer);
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
    twin_stage_hand *hand = program->hand;
    char *bytes = twin_worker_buffer_bytes(hand->buffer);
    const void **results =
        TWIN_NEW_ARRAY(&self->arena, const void *, self->launch.memory_count + 1);
    for (size_t i = 0; i < self->launch.memory_count; i++) {
        const twin_memory *memory = &self->launch.memories[i];
        results[i] = memcpy(bytes + places[i], memory->bytes, memory->size);
    }
    double items = (double)twin_range_items(&call->range);
    twin_worker_set_time_limit(hand->backend, stands_in ? self->request.options.timeout
                                                        : least_seconds + items * seconds_per_item);
    twin_launch_output output = {0};
    twin_status status =
        hand->backend->ops->launch(hand->backend, program->built, call, &hand->buffer, &output);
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
    if (!program->hand) {
        program->hand = find_hand(self->checker, program->target);
    }
    twin_status status = get_ready(self->checker, program, size);
    status = status == TWIN_OK ? prepare(self->kernel, &call) : status;
    status = status == TWIN_OK ? perform(self, &call, places, stands_in) : status;
    if (status == TWIN_ERR_CRASH || status == TWIN_ERR_TIMEOUT) {
        dismiss(program->hand);
    }
    return status;
}
