/* Programs and launches that go through the runtime. */
#include "api/icd/guard/guard.h"

#include "core/file.h"
#include "core/option.h"
#include "emu/run/cache.h"

#include <stdlib.h>
#include <unistd.h>

/* A source on its way to the runtime. */
typedef struct source_copy {
    twin_source source;
    bool may_include;
    twin_arena arena;
    char *current_folder;
    twin_text options;
} source_copy;

static twin_status write_whole_path(void *context, const char *folder, twin_text *out)
{
    source_copy *self = context;
    twin_option_write(out, twin_path_join(&self->arena, self->current_folder, folder));
    return TWIN_OK;
}

/* A source has no file name, so it is named after its hash, as under `cltwin run`. A worker may be
 * in another folder than the application, so each that is searched gets its whole path. */
static void copy_units(void *context)
{
    source_copy *self = context;
    twin_arena *arena = &self->arena;
    twin_source_unit *units =
        twin_arena_copy(arena, self->source.units, self->source.unit_count * sizeof *units);
    self->source.units = units;
    for (twin_source_unit *unit = units; unit < units + self->source.unit_count; unit++) {
        twin_source_file *file = twin_arena_copy(arena, unit->files, sizeof *file);
        file->name = twin_arena_format(arena, "program-%.8s.cl",
                                       twin_cache_key_of(file->text, file->length).digits);
        unit->files = file;
        if (self->current_folder && strstr(file->text, "include")) {
            self->may_include = true;
            twin_text_release(&self->options);
            twin_option_rewrite_folders(&self->options, unit->options, write_whole_path, self);
            twin_text_add(&self->options, " -I ");
            twin_option_write(&self->options, self->current_folder);
            twin_arena_require(arena, twin_text_status(&self->options));
            unit->options = twin_arena_format(arena, "%s", self->options.data);
        }
    }
}

twin_status twin_guard_program_build(cl_program program, const twin_source *source)
{
    twin_guard *guard = program->object.context->guard;
    source_copy copy = {*source, .current_folder = get_current_dir_name()};
    twin_status status = twin_arena_guard(&copy.arena, copy_units, &copy);
    pthread_mutex_lock(&guard->lock);
    if (status == TWIN_OK) {
        status = twin_program_create_from_source(&program->guarded, guard->runtime, &copy.source);
    }
    if (status == TWIN_OK) {
        const twin_program *built = program->guarded;
        const twin_side side = twin_program_main_side(built);
        program->module = built->views[side].module;
        program->target = &built->views[side].target;
        program->limits = &built->views[TWIN_SIDE_HOST].target;
        program->runs_untranslated = side == TWIN_SIDE_DEVICE;
        twin_text_add(&program->log, twin_program_log(built));
    }
    /* The application may remove its headers as soon as this returns. */
    if (status == TWIN_OK && copy.may_include) {
        twin_program_build_early(program->guarded);
    }
    pthread_mutex_unlock(&guard->lock);
    free(copy.current_folder);
    twin_text_release(&copy.options);
    twin_arena_release(&copy.arena);
    return status;
}

void twin_guard_program_discard(cl_program program)
{
    twin_guard *guard = program->object.context->guard;
    pthread_mutex_lock(&guard->lock);
    for (size_t i = 0; i < program->entry_count; i++) {
        twin_kernel_destroy(program->entries[i].guarded);
        if (program->entries[i].real) {
            guard->real->cl->clReleaseKernel(program->entries[i].real);
        }
    }
    twin_program_destroy(program->guarded);
    program->guarded = NULL;
    if (program->real && program->origin != TWIN_ICD_FROM_FOREIGN) {
        guard->real->cl->clReleaseProgram(program->real);
        program->real = NULL;
    }
    pthread_mutex_unlock(&guard->lock);
}

/* What the runtime learns of a kernel holds for all of its objects, so they share one. */
static twin_status kernel_ready(cl_kernel kernel)
{
    twin_icd_entry *entry = kernel->entry;
    return entry->guarded ? TWIN_OK
                          : twin_kernel_create(&entry->guarded, kernel->program->guarded,
                                               kernel->signature->name);
}

uint64_t twin_guard_group_limit(cl_kernel kernel)
{
    twin_guard *guard = kernel->object.context->guard;
    pthread_mutex_lock(&guard->lock);
    uint64_t limit = kernel_ready(kernel) == TWIN_OK
                         ? twin_kernel_device_group_limit(kernel->entry->guarded)
                         : 0;
    pthread_mutex_unlock(&guard->lock);
    return limit ? limit : guard->device->profile.max_group_size;
}

static twin_argument argument_of(const twin_arg *arg, cl_mem memory)
{
    switch (arg->kind) {
    case TWIN_PARAM_VALUE:
        return twin_arg_bytes(arg->value, arg->size);
    case TWIN_PARAM_LOCAL:
        return twin_arg_local(arg->size);
    case TWIN_PARAM_SAMPLER:
        return twin_arg_sampler(arg->sampler);
    case TWIN_PARAM_IMAGE:
        return twin_arg_image_at(memory->guarded, arg->offset, &arg->image);
    default:
        return memory ? twin_arg_buffer_part(memory->guarded, arg->offset, arg->size)
                      : twin_arg_buffer(NULL);
    }
}

/* Memory that lies on the host is copied into the runtime before a launch, and back after it. */
static twin_status arguments_set(const twin_icd_launch *launch, twin_kernel *kernel)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < launch->call.arg_count && status == TWIN_OK; i++) {
        cl_mem memory = launch->memories[i];
        status = twin_kernel_set_at(kernel, i, argument_of(&launch->call.args[i], memory));
        if (status == TWIN_OK && memory && !memory->is_in_runtime) {
            status =
                twin_buffer_write(memory->guarded, memory->offset, memory->size, memory->bytes);
        }
    }
    return status;
}

static twin_status results_fetch(const twin_icd_launch *launch)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < launch->call.arg_count && status == TWIN_OK; i++) {
        cl_mem memory = launch->memories[i];
        if (memory && !memory->is_in_runtime && !(memory->flags & CL_MEM_READ_ONLY) &&
            launch->call.args[i].access != TWIN_ACCESS_READ &&
            !twin_facts_only_read(launch->kernel->facts, i)) {
            status = twin_buffer_read(memory->guarded, memory->offset, memory->size, memory->bytes);
        }
    }
    return status;
}

static twin_status run(const twin_icd_launch *launch, twin_kernel *kernel,
                       twin_launch_output *output)
{
    twin_status status = arguments_set(launch, kernel);
    if (status != TWIN_OK) {
        return status;
    }
    status = twin_kernel_launch(kernel, &launch->call.range, NULL);
    const twin_run *record = twin_kernel_last_run(kernel);
    if (twin_guard_layer.conclude) {
        cl_context context = launch->object.context;
        twin_guard_layer.conclude(context->device, launch->call.kernel, record,
                                  status != TWIN_OK  ? twin_last_error()
                                  : record->fallback ? twin_text_string(&context->guard->cause)
                                                     : "the policy is `host`");
    }
    twin_text_add(&output->printed, record->printed);
    output->seconds = record->host_seconds + record->device_seconds;
    output->engine = record->engine;
    return status == TWIN_OK ? results_fetch(launch) : status;
}

cl_int twin_guard_launch(const twin_icd_launch *launch, twin_launch_output *output)
{
    cl_context context = launch->object.context;
    pthread_mutex_lock(&context->guard->lock);
    twin_status status = kernel_ready(launch->kernel);
    if (status == TWIN_OK) {
        twin_kernel *kernel = launch->kernel->entry->guarded;
        status = run(launch, kernel, output);
        /* OpenCL's kernels do not keep their buffers alive. */
        for (size_t i = 0; i < kernel->signature->param_count; i++) {
            twin_held_arg_release(&kernel->args[i]);
        }
    }
    pthread_mutex_unlock(&context->guard->lock);
    return status == TWIN_OK ? CL_COMPLETE : twin_icd_report(context, CL_OUT_OF_RESOURCES);
}
