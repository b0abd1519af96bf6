/* Programs: gathering their source. */
#include "api/runtime/runtime.h"

#include "core/file.h"
#include "core/option.h"
#include "emu/emit/support/embedded.h"

#include <stdlib.h>
#include <string.h>

enum {
    SOURCE_FILE_LIMIT = 64 << 20
};

static twin_status file_copy(twin_arena *arena, twin_source_file *out, const char *name,
                             const char *text)
{
    if (!name || !text) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "a program's text, or an include's name or text, is NULL");
    }
    out->length = strlen(text);
    out->name = twin_arena_string(arena, name, strlen(name));
    out->text = twin_arena_string(arena, text, out->length);
    return out->name && out->text ? TWIN_OK : twin_fail_memory();
}

static twin_status file_load(twin_arena *arena, twin_source_file *out, const char *path)
{
    if (!path) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a program's path is NULL");
    }
    out->name = twin_arena_string(arena, path, strlen(path));
    return out->name ? twin_file_load(arena, path, SOURCE_FILE_LIMIT, &out->text, &out->length)
                     : twin_fail_memory();
}

static twin_status includes_copy(twin_program *program, const twin_program_options *options)
{
    twin_source_file *headers =
        TWIN_NEW_ARRAY(&program->arena, twin_source_file, options->include_count);
    twin_status status = headers ? TWIN_OK : twin_fail_memory();
    for (size_t i = 0; i < options->include_count && status == TWIN_OK; i++) {
        status = file_copy(&program->arena, &headers[i], options->includes[i].name,
                           options->includes[i].text);
    }
    program->unit.headers = headers;
    program->unit.header_count = options->include_count;
    return status;
}

/* The index type comes as macros, so that a device gets the user's text unchanged. */
static twin_status build_options_write(twin_program *program, const twin_program_options *options)
{
    twin_text text = {0};
    twin_text_add(&text, twin_index_options(program->context->index_bits));
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < options->define_count && status == TWIN_OK; i++) {
        status = twin_define_write(&text, &options->defines[i]);
    }
    if (options->build_options) {
        twin_text_format(&text, " %s", options->build_options);
    }
    program->unit.options =
        twin_arena_string(&program->arena, twin_text_string(&text), text.length);
    if (status == TWIN_OK && (text.failed || !program->unit.options)) {
        status = twin_fail_memory();
    }
    twin_text_release(&text);
    return status;
}

/* From `text` if there are no `paths`. */
static twin_status source_gather(twin_program *program, const char *text, const char *const *paths,
                                 size_t count, const twin_program_options *given)
{
    twin_program_options options;
    twin_status status = twin_options_read(&options, sizeof options, given, "twin_program_options");
    if ((options.define_count && !options.defines) ||
        (options.include_count && !options.includes)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "twin_program_options has a count without its array");
    }
    twin_source_file *files = TWIN_NEW_ARRAY(&program->arena, twin_source_file, count);
    if (!files) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = paths ? file_load(&program->arena, &files[i], paths[i])
                       : file_copy(&program->arena, &files[i],
                                   options.name ? options.name : "program.cl", text);
    }
    program->unit = (twin_source_unit){.files = files, .file_count = count};
    program->source = (twin_source){&program->unit, 1};
    status = status == TWIN_OK ? includes_copy(program, &options) : status;
    return status == TWIN_OK ? build_options_write(program, &options) : status;
}

/* Gives a unit the embedded files in place of its own, and their headers and options first. */
static twin_status take_embedded(twin_source_unit *unit, twin_arena *arena,
                                 const twin_embedded *embedded)
{
    if (embedded->format != TW_EMBEDDED_FORMAT) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "the embedded program has format %u, which cltwin %s cannot read",
                         embedded->format, TWIN_VERSION_TEXT);
    }
    size_t own = (size_t)embedded->file_count + embedded->header_count;
    twin_source_file *files = TWIN_NEW_ARRAY(arena, twin_source_file, own + unit->header_count);
    const char *options = twin_arena_format(arena, "%s %s", embedded->options, unit->options);
    if (!files || !options) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < own; i++) {
        const tw_file *file = &embedded->files[i];
        files[i] = (twin_source_file){file->name, file->text, file->length};
    }
    for (size_t i = 0; i < unit->header_count; i++) {
        files[own + i] = unit->headers[i];
    }
    *unit = (twin_source_unit){.files = files,
                               .file_count = embedded->file_count,
                               .headers = files + embedded->file_count,
                               .header_count = embedded->header_count + unit->header_count,
                               .options = options,
                               .embedded = embedded};
    return TWIN_OK;
}

static twin_program *program_new(twin_context *context)
{
    twin_program *program = calloc(1, sizeof *program);
    if (program) {
        program->references = 1;
        program->context = context;
        context->references++;
        LIST_INSERT_HEAD(&context->programs, program, link);
    }
    return program;
}

twin_status twin_program_create_for_twin(twin_program **out, twin_program *parent)
{
    twin_program *program = *out = program_new(parent->context);
    if (!program) {
        return twin_fail_memory();
    }
    twin_cause_set(&program->refusal.cause, TWIN_REASON_UNSUPPORTED, twin_last_error());
    program->source = parent->source;
    program->parent = parent;
    parent->references++;
    return TWIN_OK;
}

static twin_status files_copy(twin_arena *arena, const twin_source_file **files, size_t count)
{
    twin_source_file *copies = TWIN_NEW_ARRAY(arena, twin_source_file, count);
    twin_status status = copies ? TWIN_OK : twin_fail_memory();
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = file_copy(arena, &copies[i], (*files)[i].name, (*files)[i].text);
    }
    *files = copies;
    return status;
}

static twin_status source_copy(twin_program *program, const twin_source *source)
{
    twin_arena *arena = &program->arena;
    twin_source_unit *units =
        twin_arena_copy(arena, source->units, source->unit_count * sizeof *units);
    twin_status status = units ? TWIN_OK : twin_fail_memory();
    for (size_t i = 0; i < source->unit_count && status == TWIN_OK; i++) {
        twin_source_unit *unit = &units[i];
        unit->options = twin_arena_format(arena, "%s", unit->options);
        status =
            unit->options ? files_copy(arena, &unit->files, unit->file_count) : twin_fail_memory();
        status = status == TWIN_OK ? files_copy(arena, &unit->headers, unit->header_count) : status;
    }
    program->source = (twin_source){units, source->unit_count};
    return status;
}

/* Ends a creation, whose gathering of the source has come to `status`. */
static twin_status program_finish(twin_program **out, twin_program *program, twin_status status)
{
    status = status == TWIN_OK ? twin_program_prepare(program) : status;
    if (status != TWIN_OK) {
        twin_program_destroy(program);
        return status;
    }
    *out = program;
    return TWIN_OK;
}

twin_status twin_program_create_from_source(twin_program **out, twin_context *context,
                                            const twin_source *source)
{
    *out = NULL;
    twin_program *program = program_new(context);
    return program ? program_finish(out, program, source_copy(program, source))
                   : twin_fail_memory();
}

static twin_status program_create(twin_program **out, twin_context *context, const char *text,
                                  const char *const *paths, size_t count,
                                  const twin_embedded *embedded,
                                  const twin_program_options *options)
{
    if (!out) {
        return twin_fail(TWIN_ERR_ARGUMENT, "there is no room for the program: out is NULL");
    }
    *out = NULL;
    if (!context || count == 0 || (!text && !paths)) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "a program needs a context, and text or at least one file");
    }
    twin_program *program = program_new(context);
    if (!program) {
        return twin_fail_memory();
    }
    twin_status status = source_gather(program, text, paths, count, options);
    if (status == TWIN_OK && embedded) {
        status = take_embedded(&program->unit, &program->arena, embedded);
    }
    return program_finish(out, program, status);
}

twin_status twin_program_create(twin_program **out, twin_context *context, const char *text,
                                const twin_program_options *options)
{
    return program_create(out, context, text, NULL, 1, NULL, options);
}

twin_status twin_program_load(twin_program **out, twin_context *context, const char *const *paths,
                              size_t path_count, const twin_program_options *options)
{
    return program_create(out, context, NULL, paths, path_count, NULL, options);
}

twin_status twin_program_create_embedded(twin_program **out, twin_context *context,
                                         const twin_embedded *embedded,
                                         const twin_program_options *options)
{
    return program_create(out, context, embedded ? "" : NULL, NULL, 1, embedded, options);
}

const char *twin_program_log(const twin_program *program)
{
    return program ? twin_text_string(&program->log) : "";
}

const char *twin_program_kernel_name(const twin_program *program, size_t index)
{
    if (!program) {
        return NULL;
    }
    const twin_module *module = program->views[twin_program_main_side(program)].module;
    return index < twin_module_kernel_count(module) ? twin_module_signature(module, index)->name
                                                    : NULL;
}
