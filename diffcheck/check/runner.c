/* Running a launch on a back end, and keeping back ends and programs between launches. */
#include "diffcheck/check/runner.h"

#include "core/os/machine.h"
#include "core/os/memory.h"
#include "core/os/parallel.h"
#include "core/range.h"
#include "opencl/device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    KEPT_TWINS = 6,
    KEPT_PROGRAMS = 16,
    KEPT_MODULES = 32,
    PIECE_BYTES = 4 << 20
};

typedef struct built {
    XXH128_hash_t key;
    twin_backend_program *program;
    double seconds;
} built;

/* Both tables are rings: a new entry takes the place of the oldest. */
typedef struct side {
    twin_backend *backend;
    twin_emu_options options;
    built programs[KEPT_PROGRAMS];
    size_t next_program;
} side;

typedef struct parsed {
    XXH128_hash_t key;
    twin_module *module;
} parsed;

struct twin_runner {
    twin_supplier supplier;
    side device, twins[KEPT_TWINS];
    size_t next_twin;
    parsed modules[KEPT_MODULES]; /* the latest to be used first */
};

/* One run in progress. */
typedef struct attempt {
    twin_runner *runner;
    side *side;
    const twin_launch *launch;
    twin_time_limits limits;
    const built *built;
    twin_backend_buffer **buffers;
    twin_outcome *out;
} attempt;

twin_status twin_outcome_create(twin_outcome *out, const twin_launch *launch)
{
    *out = (twin_outcome){.changed = (void **)calloc(launch->memory_count + 1, sizeof(void *))};
    if (!out->changed) {
        return twin_fail_memory();
    }
    out->step = TWIN_STEP_DONE;
    out->memory_count = launch->memory_count;
    return TWIN_OK;
}

/* Room for a memory's new contents; NULL for want of memory. */
static void *make_room(twin_outcome *outcome, const twin_launch *launch, size_t memory)
{
    uint64_t size = launch->memories[memory].size;
    if (!outcome->changed[memory]) {
        outcome->changed[memory] = malloc(size);
        twin_memory_advise_large(outcome->changed[memory], outcome->changed[memory] ? size : 0);
    }
    return outcome->changed[memory];
}

void *twin_outcome_set(twin_outcome *outcome, const twin_launch *launch, size_t memory,
                       const void *bytes)
{
    void *room = make_room(outcome, launch, memory);
    if (room) {
        twin_parallel_copy(room, bytes, launch->memories[memory].size);
    }
    return room;
}

const void *twin_outcome_bytes(const twin_outcome *outcome, const twin_launch *launch,
                               size_t memory)
{
    return outcome->changed[memory] ? outcome->changed[memory] : launch->memories[memory].bytes;
}

void twin_outcome_release(twin_outcome *outcome)
{
    for (size_t i = 0; i < outcome->memory_count; i++) {
        free(outcome->changed[i]);
    }
    free((void *)outcome->changed);
    twin_text_release(&outcome->error);
    twin_text_release(&outcome->build_log);
    twin_text_release(&outcome->printed);
    *outcome = (twin_outcome){0};
}

static void forget_program(side *self, built *entry)
{
    if (entry->program) {
        self->backend->ops->program_destroy(self->backend, entry->program);
    }
    *entry = (built){0};
}

static void close_side(const twin_supplier *supplier, side *self)
{
    if (!self->backend) {
        return;
    }
    for (size_t i = 0; i < KEPT_PROGRAMS; i++) {
        forget_program(self, &self->programs[i]);
    }
    if (supplier->close) {
        supplier->close(supplier->context, self->backend);
    } else {
        self->backend->ops->close(self->backend);
    }
    self->backend = NULL;
}

twin_status twin_runner_create(twin_runner **out, const twin_supplier *supplier)
{
    *out = calloc(1, sizeof **out);
    if (!*out) {
        return twin_fail_memory();
    }
    (*out)->supplier = *supplier;
    return TWIN_OK;
}

void twin_runner_destroy(twin_runner *runner)
{
    if (!runner) {
        return;
    }
    close_side(&runner->supplier, &runner->device);
    for (size_t i = 0; i < KEPT_TWINS; i++) {
        close_side(&runner->supplier, &runner->twins[i]);
    }
    for (size_t i = 0; i < KEPT_MODULES; i++) {
        twin_module_destroy(runner->modules[i].module);
    }
    free(runner);
}

void twin_runner_close_device(twin_runner *runner)
{
    close_side(&runner->supplier, &runner->device);
}

bool twin_runner_has_device(const twin_runner *runner)
{
    return runner->supplier.open_device != NULL;
}

bool twin_runner_is_isolated(const twin_runner *runner)
{
    return runner->supplier.set_time_limit != NULL;
}

static side *find_side(twin_runner *runner, const twin_emu_options *twin)
{
    if (!twin) {
        return &runner->device;
    }
    /* Options that differ only in their padding cost another back end, and nothing worse. */
    const unsigned char *wanted = (const unsigned char *)twin;
    for (size_t i = 0; i < KEPT_TWINS; i++) {
        side *each = &runner->twins[i];
        if (each->backend && memcmp((unsigned char *)&each->options, wanted, sizeof *twin) == 0) {
            return each;
        }
    }
    side *oldest = &runner->twins[runner->next_twin++ % KEPT_TWINS];
    close_side(&runner->supplier, oldest);
    memcpy(&oldest->options, twin, sizeof *twin);
    return oldest;
}

static void allow(const attempt *self, double seconds)
{
    const twin_supplier *supplier = &self->runner->supplier;
    if (supplier->set_time_limit) {
        supplier->set_time_limit(supplier->context, self->side->backend, seconds);
    }
}

static twin_status open_side(const attempt *self)
{
    const twin_supplier *supplier = &self->runner->supplier;
    twin_backend *backend = self->side->backend;
    twin_status status = TWIN_OK;
    if (!backend && self->side == &self->runner->device) {
        status = supplier->open_device(supplier->context, &backend);
    } else if (!backend && supplier->open_twin) {
        status = supplier->open_twin(supplier->context, &backend, &self->side->options);
    } else if (!backend) {
        status = twin_emu_open(&backend, &self->side->options);
    }
    if (status == TWIN_OK) {
        self->side->backend = backend;
        allow(self, self->limits.build_seconds);
    }
    return status;
}

static void absorb(XXH128_hash_t *hash, const char *bytes, size_t length)
{
    XXH128_hash_t pair[] = {*hash, XXH3_128bits(bytes, length)};
    *hash = XXH3_128bits(pair, sizeof pair);
}

static void absorb_files(XXH128_hash_t *hash, const twin_source_file *files, size_t count)
{
    absorb(hash, (const char *)&count, sizeof count);
    for (size_t i = 0; i < count; i++) {
        absorb(hash, files[i].name, files[i].name ? strlen(files[i].name) : 0);
        absorb(hash, files[i].text, files[i].length);
    }
}

static XXH128_hash_t source_key(const twin_source *source)
{
    XXH128_hash_t hash = {0};
    for (size_t i = 0; i < source->unit_count; i++) {
        const twin_source_unit *unit = &source->units[i];
        absorb_files(&hash, unit->files, unit->file_count);
        absorb_files(&hash, unit->headers, unit->header_count);
        absorb(&hash, unit->options, strlen(unit->options));
    }
    return hash;
}

twin_status twin_runner_parse(twin_runner *runner, const twin_source *source,
                              const twin_profile *target, const twin_module **out)
{
    parsed found = {source_key(source), NULL};
    absorb(&found.key, (const char *)target, sizeof *target);
    size_t at = 0;
    while (at + 1 < KEPT_MODULES && !XXH128_isEqual(runner->modules[at].key, found.key)) {
        at++;
    }
    if (XXH128_isEqual(runner->modules[at].key, found.key)) {
        found = runner->modules[at];
    } else {
        twin_status status = twin_module_create(&found.module, source, target, NULL);
        if (status != TWIN_OK) {
            return status;
        }
        twin_module_destroy(runner->modules[at].module);
    }
    memmove(runner->modules + 1, runner->modules, at * sizeof found);
    runner->modules[0] = found;
    *out = found.module;
    return TWIN_OK;
}

static twin_status build(attempt *self)
{
    side *on = self->side;
    XXH128_hash_t key = source_key(&self->launch->source);
    for (size_t i = 0; i < KEPT_PROGRAMS; i++) {
        if (on->programs[i].program && XXH128_isEqual(on->programs[i].key, key)) {
            self->built = &on->programs[i];
            return TWIN_OK;
        }
    }
    built *entry = &on->programs[on->next_program++ % KEPT_PROGRAMS];
    forget_program(on, entry);
    self->built = entry;
    twin_backend_program *program = NULL;
    double start = twin_clock_now();
    twin_status status = on->backend->ops->program_build(
        on->backend, &program, &self->launch->source, &self->out->build_log);
    if (status == TWIN_OK) {
        *entry = (built){key, program, twin_clock_now() - start};
    }
    return status;
}

static twin_status get_ready(attempt *self, twin_kernel_limits *limits)
{
    self->out->step = TWIN_STEP_OPEN;
    twin_status status = open_side(self);
    if (status != TWIN_OK) {
        return status;
    }
    self->out->step = TWIN_STEP_BUILD;
    status = build(self);
    if (status != TWIN_OK) {
        return status;
    }
    twin_backend *backend = self->side->backend;
    return backend->ops->kernel_limits(backend, self->built->program, self->launch->call.kernel,
                                       limits);
}

/* Some drivers state a lower limit than they keep: rusticl says 32 for every kernel. A driver must
 * refuse a group that it cannot run, so the limit only serves to explain a launch that failed. */
static void explain_failure(const attempt *self, const twin_kernel_limits *limits)
{
    uint64_t items = twin_range_group_items(&self->launch->call.range);
    if (self->out->step == TWIN_STEP_LAUNCH && limits->max_group_size &&
        items > limits->max_group_size) {
        self->out->step = TWIN_STEP_FIT;
        self->out->status = TWIN_ERR_UNSUPPORTED;
        twin_text_release(&self->out->error);
        twin_text_format(&self->out->error,
                         "a group has %" PRIu64 " work-items, and this kernel may have %" PRIu64,
                         items, limits->max_group_size);
    }
}

static twin_status copy_in(attempt *self)
{
    twin_backend *backend = self->side->backend;
    size_t count = self->launch->memory_count;
    self->out->step = TWIN_STEP_COPY;
    self->buffers = (twin_backend_buffer **)calloc(count + 1, sizeof(twin_backend_buffer *));
    self->out->changed = (void **)calloc(count + 1, sizeof(void *));
    if (!self->buffers || !self->out->changed) {
        return twin_fail_memory();
    }
    self->out->memory_count = count;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        const twin_memory *memory = &self->launch->memories[i];
        status = backend->ops->buffer_create(backend, &self->buffers[i], memory->size);
        if (status == TWIN_OK) {
            status = backend->ops->buffer_write(backend, self->buffers[i], 0, memory->size,
                                                memory->bytes);
        }
    }
    return status;
}

static twin_status launch_kernel(const attempt *self)
{
    const twin_supplier *supplier = &self->runner->supplier;
    twin_backend *backend = self->side->backend;
    const twin_call *call = &self->launch->call;
    if (supplier->prepare_twin && self->side != &self->runner->device) {
        self->out->step = TWIN_STEP_BUILD;
        twin_status status = supplier->prepare_twin(supplier->context, backend,
                                                    self->built->program, call, self->buffers);
        if (status != TWIN_OK) {
            return status;
        }
    }
    /* Drivers finish compiling at the first launch, which takes about as long as the build did. */
    double limit = self->limits.launch_seconds;
    allow(self, limit > 0 ? limit + 2 * self->built->seconds : 0);
    self->out->step = TWIN_STEP_LAUNCH;
    twin_launch_output output = {0};
    twin_status status =
        backend->ops->launch(backend, self->built->program, call, self->buffers, &output);
    self->out->printed = output.printed;
    self->out->seconds = output.seconds;
    self->out->delay = output.delay;
    self->out->printed_elsewhere = output.printed_elsewhere;
    self->out->engine = output.engine;
    self->out->engine_note = output.engine_note;
    allow(self, self->limits.build_seconds);
    return status;
}

/* Reads a piece at a time until one has changed, so that an input is never held twice. */
static twin_status copy_out_memory(const attempt *self, size_t index, char *piece)
{
    twin_backend *backend = self->side->backend;
    const twin_memory *memory = &self->launch->memories[index];
    for (uint64_t at = 0; at < memory->size; at += PIECE_BYTES) {
        uint64_t size = memory->size - at < PIECE_BYTES ? memory->size - at : PIECE_BYTES;
        twin_status status =
            backend->ops->buffer_read(backend, self->buffers[index], at, size, piece);
        if (status != TWIN_OK) {
            return status;
        }
        if (memcmp(piece, (const char *)memory->bytes + at, size) != 0) {
            void *whole = make_room(self->out, self->launch, index);
            return whole ? backend->ops->buffer_read(backend, self->buffers[index], 0, memory->size,
                                                     whole)
                         : twin_fail_memory();
        }
    }
    return TWIN_OK;
}

static twin_status copy_out(const attempt *self)
{
    self->out->step = TWIN_STEP_COPY;
    char *piece = malloc(PIECE_BYTES);
    twin_status status = piece ? TWIN_OK : twin_fail_memory();
    for (size_t i = 0; i < self->launch->memory_count && status == TWIN_OK; i++) {
        status = copy_out_memory(self, i, piece);
    }
    free(piece);
    return status;
}

static void finish(attempt *self, twin_status status)
{
    self->out->status = status;
    if (status != TWIN_OK) {
        twin_text_add(&self->out->error, twin_last_error());
    }
    for (size_t i = 0; self->buffers && i < self->launch->memory_count; i++) {
        if (self->buffers[i]) {
            self->side->backend->ops->buffer_destroy(self->side->backend, self->buffers[i]);
        }
    }
    free((void *)self->buffers);
    /* After an error, some drivers fail every later call in the same context. */
    if (status == TWIN_ERR_CRASH || status == TWIN_ERR_TIMEOUT || status == TWIN_ERR_DEVICE) {
        close_side(&self->runner->supplier, self->side);
    }
}

void twin_runner_run(twin_runner *runner, const twin_emu_options *twin, const twin_launch *launch,
                     twin_time_limits limits, twin_outcome *out)
{
    *out = (twin_outcome){0};
    attempt self = {runner, find_side(runner, twin), launch, limits, .out = out};
    twin_kernel_limits kernel = {0};
    twin_status status = get_ready(&self, &kernel);
    status = status == TWIN_OK ? copy_in(&self) : status;
    status = status == TWIN_OK ? launch_kernel(&self) : status;
    status = status == TWIN_OK ? copy_out(&self) : status;
    if (status == TWIN_OK) {
        out->step = TWIN_STEP_DONE;
    }
    finish(&self, status);
    explain_failure(&self, &kernel);
}

void twin_runner_kernel_limits(twin_runner *runner, const twin_launch *launch, double seconds,
                               twin_kernel_limits *limits, twin_outcome *failure)
{
    *failure = (twin_outcome){0};
    attempt self = {runner, &runner->device, launch, {seconds, seconds}, .out = failure};
    finish(&self, get_ready(&self, limits));
    if (failure->status == TWIN_OK) {
        twin_outcome_release(failure);
    }
}

twin_status twin_runner_probe_macros(twin_runner *runner, const char *options,
                                     const char *const *names, size_t count, double seconds,
                                     twin_profile *profile)
{
    twin_outcome outcome = {0};
    attempt self = {runner, &runner->device, .limits = {seconds, seconds}, .out = &outcome};
    twin_status status = open_side(&self);
    if (status == TWIN_OK) {
        status = twin_device_probe_macros(runner->device.backend, options, names, count, profile);
    }
    finish(&self, status);
    twin_outcome_release(&outcome);
    return status;
}
