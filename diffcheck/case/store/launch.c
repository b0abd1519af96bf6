/* Storing a launch: its sources, its range and the case file round its arguments. */
#include "core/file.h"
#include "core/option.h"
#include "diffcheck/case/case.h"
#include "diffcheck/case/store/writer.h"
#include "emu/source/source.h"

#include <string.h>

static void add_key(twin_case_writer *writer, const char *key)
{
    twin_text_format(&writer->json, ",\n  \"%s\": ", key);
}

/* The headers go into a folder, so that a device builds the unit in one step, as it first did. */
static const char *store_headers(twin_case_writer *writer, const twin_source_unit *unit,
                                 const char *tag)
{
    twin_arena *arena = &writer->arena;
    for (size_t i = 0; i < unit->header_count; i++) {
        const twin_source_file *header = &unit->headers[i];
        twin_store_file(writer, twin_arena_format(arena, "%s.include/%s", tag, header->name),
                        header->text, header->length);
    }
    const char *folder = twin_arena_format(arena, "%s%s.include", writer->target->name, tag);
    twin_text options = {0};
    twin_text_add(&options, unit->options);
    if (unit->header_count) {
        twin_text_add(&options, options.length ? " -I " : "-I ");
        twin_option_write(&options, folder);
    }
    return twin_text_keep(&options, &writer->arena);
}

/* `tag` sets the unit's files apart from those of others. */
static void add_unit(twin_case_writer *writer, const twin_source_unit *unit, const char *tag,
                     const char *separator)
{
    twin_arena *arena = &writer->arena;
    bool several = unit->file_count > 1;
    twin_text_add(&writer->json, several ? "\"source\": [" : "\"source\": ");
    for (size_t i = 0; i < unit->file_count; i++) {
        const char *suffix = several ? twin_arena_format(arena, "%s.%zu.cl", tag, i + 1)
                                     : twin_arena_format(arena, "%s.cl", tag);
        twin_text_add(&writer->json, i ? ", " : "");
        twin_store_string(
            writer, twin_store_file(writer, suffix, unit->files[i].text, unit->files[i].length));
    }
    twin_text_add(&writer->json, several ? "]" : "");
    const char *options = store_headers(writer, unit, tag);
    if (*options) {
        twin_text_format(&writer->json, "%s\"options\": ", separator);
        twin_store_string(writer, options);
    }
}

static void add_source(twin_case_writer *writer, const twin_source *source)
{
    twin_text_add(&writer->json, ",\n  ");
    add_unit(writer, &source->units[0], "", ",\n  ");
    for (size_t i = 1; i < source->unit_count; i++) {
        twin_text_add(&writer->json, i == 1 ? ",\n  \"link\": [{" : ", {");
        add_unit(writer, &source->units[i], twin_arena_format(&writer->arena, ".unit%zu", i + 1),
                 ", ");
        twin_text_add(&writer->json, i + 1 == source->unit_count ? "}]" : "}");
    }
}

static void add_range(twin_case_writer *writer, const twin_range *range)
{
    bool has_offset = false;
    for (uint32_t i = 0; i < range->dims; i++) {
        has_offset |= range->offset[i] != 0;
    }
    add_key(writer, "global");
    twin_store_sizes(writer, range->global, range->dims);
    if (range->local[0]) {
        add_key(writer, "local");
        twin_store_sizes(writer, range->local, range->dims);
    }
    if (has_offset) {
        add_key(writer, "offset");
        twin_store_sizes(writer, range->offset, range->dims);
    }
}

/* An object of those values that are not 0, unless all are. */
static void add_settings(twin_case_writer *writer, const char *key, const char *const names[3],
                         const twin_datum values[3])
{
    bool opened = false;
    for (size_t i = 0; i < 3; i++) {
        if (values[i].real == 0) {
            continue;
        }
        if (!opened) {
            add_key(writer, key);
        }
        twin_text_format(&writer->json, "%s\"%s\": ", opened ? ", " : "{", names[i]);
        twin_store_number(writer, values[i],
                          values[i].is_integer ? TWIN_SCALAR_ULONG : TWIN_SCALAR_DOUBLE);
        opened = true;
    }
    twin_text_add(&writer->json, opened ? "}" : "");
}

static void add_suppressions(twin_case_writer *writer, const char *rules)
{
    bool opened = false;
    for (rules += strspn(rules, "\r\n"); *rules; rules += strspn(rules, "\r\n")) {
        size_t length = strcspn(rules, "\r\n");
        twin_text_add(&writer->json, opened ? ", " : ",\n  \"suppress\": [");
        twin_store_string(writer, twin_arena_string(&writer->arena, rules, length));
        rules += length;
        opened = true;
    }
    twin_text_add(&writer->json, opened ? "]" : "");
}

static void add_declarations(twin_case_writer *writer)
{
    const twin_store_request *request = writer->request;
    const twin_tolerance *tolerance = &request->tolerance;
    const twin_assumptions *assumed = &request->assumed;
    add_settings(writer, "tolerance", (const char *const[]){"relative", "absolute", "ulps"},
                 (twin_datum[]){twin_datum_of_real(tolerance->relative),
                                twin_datum_of_real(tolerance->absolute),
                                twin_datum_of_integer(tolerance->ulps)});
    add_settings(writer, "assume",
                 (const char *const[]){"lockstep", "sub_group_size", "address_bits"},
                 (twin_datum[]){twin_datum_of_integer(assumed->lockstep),
                                twin_datum_of_integer(assumed->sub_group_size),
                                twin_datum_of_integer(assumed->address_bits)});
    add_suppressions(writer, request->suppressions ? request->suppressions : "");
}

twin_status twin_store_write(twin_arena *arena, const twin_store_target *target,
                             const twin_source_file *files, size_t count)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = twin_output_check(target->files, target->kind,
                                   twin_path_join(arena, target->folder, files[i].name),
                                   files[i].text, files[i].length);
    }
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        const char *path = twin_path_join(arena, target->folder, files[i].name);
        status = twin_folder_create(twin_path_folder(arena, path), TWIN_FOLDER_PRIVATE);
        if (status == TWIN_OK) {
            status = twin_output_write(target->files, target->kind, path, files[i].text,
                                       files[i].length);
        }
    }
    return status;
}

static void write_case(void *context)
{
    twin_case_writer *writer = context;
    const twin_store_request *request = writer->request;
    const twin_call *call = &request->launch->call;
    twin_text_format(&writer->json, "{\n  \"format\": %d", TWIN_CASE_FORMAT);
    if (request->description) {
        twin_text clean = {0};
        twin_text_add_printable(&clean, request->description, strlen(request->description));
        add_key(writer, "description");
        twin_store_string(writer, twin_text_keep(&clean, &writer->arena));
    }
    const twin_source source =
        twin_source_detach(&writer->arena, &request->launch->source, request->module);
    add_source(writer, &source);
    add_key(writer, "kernel");
    twin_store_string(writer, call->kernel);
    add_range(writer, &call->range);
    add_declarations(writer);
    twin_text_add(&writer->json, ",\n  \"args\": {");
    for (size_t i = 0; i < call->arg_count; i++) {
        twin_text_add(&writer->json, i ? ",\n    " : "\n    ");
        twin_store_string(writer, request->signature->params[i].name);
        twin_text_add(&writer->json, ": ");
        twin_store_argument(writer, i);
    }
    twin_text_add(&writer->json, "\n  }\n}\n");
    if (writer->json.failed) {
        twin_arena_escape(&writer->arena, twin_fail_memory());
    }
    twin_store_file(writer, ".json", writer->json.data, writer->json.length);
    twin_arena_require(&writer->arena, twin_store_write(&writer->arena, writer->target,
                                                        writer->files, writer->file_count));
}

twin_status twin_launch_store(const twin_store_request *request, const twin_store_target *target)
{
    twin_case_writer writer = {.request = request, .target = target};
    const twin_status status = twin_arena_guard(&writer.arena, write_case, &writer);
    twin_text_release(&writer.json);
    twin_arena_release(&writer.arena);
    return status;
}
