/* Running kernels on the twin from a test. */
#include "tests/tools/support/harness.h"

#include "core/file.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ARGS = 64
};

const twin_test_target twin_test_targets[4] = {
    {"plain, 64 bits", TWIN_EMITTER_PLAIN, 64, 0},
    {"lanes, 64 bits", TWIN_EMITTER_LANES, 64, 0},
    {"plain, 32 bits", TWIN_EMITTER_PLAIN, 32, 0},
    {"lanes, 32 bits", TWIN_EMITTER_LANES, 32, 0},
};

struct twin_test_program {
    twin_backend *backend;
    twin_backend_program *program;
    twin_launch_output output;
};

twin_emu_options twin_test_options(twin_test_target target)
{
    twin_emu_options options = {.emitter = target.emitter};
    twin_emu_profile(&options.profile);
    if (target.address_bits) {
        options.profile.address_bits = target.address_bits;
    }
    if (target.sub_group_size) {
        options.profile.sub_group_size = target.sub_group_size;
    }
    return options;
}

twin_status twin_test_build_on(twin_test_program **out, twin_backend *backend,
                               const twin_source *source)
{
    twin_test_program *made = calloc(1, sizeof *made);
    *out = NULL;
    if (!made) {
        backend->ops->close(backend);
        return twin_fail_memory();
    }
    made->backend = backend;
    twin_status status = backend->ops->program_build(backend, &made->program, source, NULL);
    if (status != TWIN_OK) {
        twin_test_destroy(made);
        return status;
    }
    *out = made;
    return TWIN_OK;
}

twin_status twin_test_build_source(twin_test_program **out, const twin_emu_options *options,
                                   const twin_source *source)
{
    twin_backend *backend;
    *out = NULL;
    twin_status status = twin_emu_open(&backend, options);
    return status == TWIN_OK ? twin_test_build_on(out, backend, source) : status;
}

static twin_status build(twin_test_program **out, twin_test_target target, twin_source_file file,
                         const char *options)
{
    twin_emu_options settings = twin_test_options(target);
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = options};
    return twin_test_build_source(out, &settings, &(twin_source){&unit, 1});
}

twin_status twin_test_build(twin_test_program **out, twin_test_target target, const char *text,
                            const char *options)
{
    return build(out, target, (twin_source_file){"test.cl", text, strlen(text)}, options);
}

twin_status twin_test_build_file(twin_test_program **out, twin_test_target target, const char *path,
                                 const char *options)
{
    twin_text text = {0};
    *out = NULL;
    twin_status status = twin_file_read(&text, path, UINT32_MAX);
    if (status == TWIN_OK) {
        twin_source_file file = {path, twin_text_string(&text), text.length};
        status = build(out, target, file, options);
    }
    twin_text_release(&text);
    return status;
}

void twin_test_destroy(twin_test_program *program)
{
    if (!program) {
        return;
    }
    if (program->program) {
        program->backend->ops->program_destroy(program->backend, program->program);
    }
    if (program->backend) {
        program->backend->ops->close(program->backend);
    }
    twin_text_release(&program->output.printed);
    free(program);
}

twin_test_arg twin_test_buffer(void *bytes, uint64_t size)
{
    return (twin_test_arg){.kind = TWIN_PARAM_BUFFER, .in = bytes, .out = bytes, .size = size};
}

twin_test_arg twin_test_in_place(void *bytes, uint64_t size)
{
    twin_test_arg arg = twin_test_buffer(bytes, size);
    arg.in_place = true;
    return arg;
}

twin_test_arg twin_test_input(const void *bytes, uint64_t size)
{
    return (twin_test_arg){.kind = TWIN_PARAM_BUFFER, .in = bytes, .size = size};
}

twin_test_arg twin_test_value(const void *bytes, uint64_t size)
{
    return (twin_test_arg){.kind = TWIN_PARAM_VALUE, .in = bytes, .size = size};
}

twin_test_arg twin_test_local(uint64_t size)
{
    return (twin_test_arg){.kind = TWIN_PARAM_LOCAL, .size = size};
}

twin_test_arg twin_test_image(void *bytes, uint64_t size, twin_image_layout layout)
{
    return (twin_test_arg){
        .kind = TWIN_PARAM_IMAGE, .in = bytes, .out = bytes, .size = size, .image = layout};
}

twin_test_arg twin_test_sampler(uint32_t sampler)
{
    return (twin_test_arg){.kind = TWIN_PARAM_SAMPLER, .sampler = sampler};
}

twin_range twin_test_range(uint64_t global, uint64_t local)
{
    uint64_t rest = local ? 1 : 0;
    return (twin_range){.dims = 1, .global = {global, 1, 1}, .local = {local, rest, rest}};
}

/* Gives the argument a buffer of its own, number `index`, if it needs one. */
static twin_status bind(twin_backend *backend, const twin_test_arg *given, size_t index,
                        twin_arg *arg, twin_backend_buffer **buffer)
{
    *arg = (twin_arg){.kind = given->kind,
                      .value = given->kind == TWIN_PARAM_VALUE ? given->in : NULL,
                      .size = given->size,
                      .memory = TWIN_NO_MEMORY,
                      .image = given->image,
                      .sampler = given->sampler};
    if (given->kind == TWIN_PARAM_VALUE || !given->in) {
        return TWIN_OK;
    }
    arg->memory = index;
    if (given->in_place) {
        return twin_emu_buffer_wrap(buffer, given->out, given->size);
    }
    twin_status status = backend->ops->buffer_create(backend, buffer, given->size);
    if (status != TWIN_OK) {
        return status;
    }
    return backend->ops->buffer_write(backend, *buffer, 0, given->size, given->in);
}

twin_status twin_test_launch(twin_test_program *program, const char *kernel, twin_range range,
                             const twin_test_arg *args, size_t arg_count)
{
    if (arg_count > MAX_ARGS) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a test passes at most %d arguments", MAX_ARGS);
    }
    twin_backend *backend = program->backend;
    twin_arg bound[MAX_ARGS];
    twin_backend_buffer *buffers[MAX_ARGS] = {0};
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < arg_count && status == TWIN_OK; i++) {
        status = bind(backend, &args[i], i, &bound[i], &buffers[i]);
    }
    if (status == TWIN_OK) {
        twin_call call = {kernel, range, bound, arg_count};
        twin_text_release(&program->output.printed);
        status = backend->ops->launch(backend, program->program, &call, buffers, &program->output);
    }
    /* The interpreter must not hide C that the compiler refuses. */
    if (program->output.engine == TWIN_ENGINE_INTERPRETED && !getenv("CLTWIN_ENGINE")) {
        status = twin_fail(TWIN_ERR_BUILD, "%s", program->output.engine_note);
    }
    for (size_t i = 0; i < arg_count; i++) {
        if (buffers[i] && args[i].out && !args[i].in_place && status == TWIN_OK) {
            status = backend->ops->buffer_read(backend, buffers[i], 0, args[i].size, args[i].out);
        }
        if (buffers[i]) {
            backend->ops->buffer_destroy(backend, buffers[i]);
        }
    }
    return status;
}

const char *twin_test_printed(const twin_test_program *program)
{
    return twin_text_string(&program->output.printed);
}
