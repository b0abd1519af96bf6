/* Writes a launch as C data, into the fixed part of the standalone program (program/repro.c).
 * The headers beside that file are its sections, and each goes in place of its #include. */
#include "core/datum.h"
#include "core/embed.h"
#include "core/image.h"
#include "diffcheck/check/screening.h"
#include "diffcheck/export/expectation.h"
#include "diffcheck/export/standalone.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

extern const twin_embedded_file twin_standalone_files[];

static const char marker[] = "extern const launch_data launch;\n";
static const char directive[] = "#include \"";

enum {
    LINE_WIDTH = 96,
    PIECE_BYTES = 400 /* of one string literal, far within what C89 and MSVC take */
};

typedef struct program_writer {
    twin_text *out;
    const twin_standalone_request *request;
    const twin_launch *launch;
    twin_screening screening;
    const char *doubt;
    twin_arena arena;
} program_writer;

static const char *short_literal(program_writer *w, const char *string)
{
    twin_text text = {0};
    twin_text_add_literal(&text, string, strnlen(string, PIECE_BYTES));
    return twin_text_keep(&text, &w->arena);
}

static void add_pieces(program_writer *w, const char *text, size_t length)
{
    for (size_t at = twin_byte_order_mark(text, length), size = 0; at < length; at += size) {
        size = length - at < PIECE_BYTES ? length - at : PIECE_BYTES;
        const char *end = memchr(text + at, '\n', size);
        size = end ? (size_t)(end - text) + 1 - at : size;
        twin_text_add(w->out, "    ");
        twin_text_add_literal(w->out, text + at, size);
        twin_text_add(w->out, ",\n");
    }
}

static void add_units(program_writer *w)
{
    const twin_source *source = &w->launch->source;
    for (size_t i = 0; i < source->unit_count; i++) {
        const twin_source_unit *unit = &source->units[i];
        twin_text_format(w->out, "static const char *const source_%zu[] = {\n", i);
        for (size_t j = 0; j < unit->file_count; j++) {
            add_pieces(w, unit->files[j].text, unit->files[j].length);
        }
        twin_text_format(w->out, "    NULL};\nstatic const char *const options_%zu[] = {\n", i);
        add_pieces(w, unit->options, strlen(unit->options));
        twin_text_add(w->out, "    NULL};\n\n");
    }
    twin_text_add(w->out, "static const unit_data units[] = {\n");
    for (size_t i = 0; i < source->unit_count; i++) {
        twin_text_format(w->out, "    {source_%zu, options_%zu},\n", i, i);
    }
    twin_text_add(w->out, "};\n\n");
}

/* The type itself where C has a literal for each value; else its bits. */
static twin_scalar writable_type(twin_scalar type, const char *bytes, uint64_t size)
{
    const unsigned width = twin_scalars[type].size;
    if (size % width || type == TWIN_SCALAR_BOOL) {
        return TWIN_SCALAR_UCHAR;
    }
    bool is_finite = type != TWIN_SCALAR_HALF;
    for (uint64_t at = 0; twin_scalars[type].is_float && at < size; at += width) {
        is_finite &= isfinite(twin_datum_load(type, bytes + at).real) != 0;
    }
    if (is_finite) {
        return type;
    }
    return width == 2 ? TWIN_SCALAR_USHORT : width == 4 ? TWIN_SCALAR_UINT : TWIN_SCALAR_ULONG;
}

static void add_number(program_writer *w, twin_scalar type, const void *bytes)
{
    static const char *const suffixes[TWIN_SCALAR_COUNT] = {
        [TWIN_SCALAR_UINT] = "u", [TWIN_SCALAR_ULONG] = "ull", [TWIN_SCALAR_FLOAT] = "f"};
    const twin_datum value = twin_datum_load(type, bytes);
    char digits[TWIN_DATUM_TEXT_BYTES];
    if (value.is_integer && (value.integer == INT32_MIN || value.integer == INT64_MIN)) {
        twin_text_format(w->out, "%" PRId64 "ll - 1", (int64_t)value.integer + 1);
        return;
    }
    twin_datum_format(&value, type, digits);
    const bool needs_point = twin_scalars[type].is_float && !strpbrk(digits, ".e");
    twin_text_format(w->out, "%s%s%s", digits, needs_point ? ".0" : "",
                     suffixes[type] ? suffixes[type] : "");
}

/* Defines an array, and gives the initialiser of its `blob`. Equal values are written once. */
static const char *add_blob(program_writer *w, const char *name, twin_scalar type, const void *data,
                            uint64_t size)
{
    const char *bytes = data;
    if (!bytes || size == 0) {
        return "{NULL, 0}";
    }
    type = writable_type(type, bytes, size);
    const unsigned width = twin_scalars[type].size;
    size = memcmp(bytes, bytes + width, size - width) == 0 ? width : size;
    size_t line = w->out->length;
    twin_text_format(w->out, "static const cl_%s %s[] = {", twin_scalars[type].name, name);
    for (uint64_t at = 0; at < size; at += width) {
        const bool is_full = w->out->length - line > LINE_WIDTH - TWIN_DATUM_TEXT_BYTES / 2;
        line = is_full ? w->out->length : line;
        twin_text_add(w->out, is_full ? (at ? ",\n    " : "\n    ") : (at ? ", " : ""));
        add_number(w, type, bytes + at);
    }
    twin_text_add(w->out, "};\n");
    return twin_arena_format(&w->arena, "{%s, sizeof %s}", name, name);
}

static void add_runs(program_writer *w, size_t index, const twin_expectation *expectation)
{
    static const char *const rules[] = {
        [TWIN_ALLOW_EXACT] = "EXACT",   [TWIN_ALLOW_RANGE] = "RANGE",
        [TWIN_ALLOW_ANY] = "UNCHECKED", [TWIN_ALLOW_PLACE] = "PLACE",
        [TWIN_ALLOW_MEMBER] = "MEMBER", [TWIN_EXPECT_IGNORED] = "IGNORED"};
    twin_text_format(w->out, "static const run_data runs_%zu[] = {\n", index);
    for (size_t i = 0; i < expectation->run_count; i++) {
        const twin_expected_run *run = &expectation->runs[i];
        const twin_scalar_info *type = &twin_scalars[run->type];
        twin_text_format(w->out, "    {%" PRIu64 ", %u, %s, %s},\n", run->count, type->size,
                         type->is_float ? "REAL" : (type->is_signed ? "SIGNED" : "UNSIGNED"),
                         rules[run->rule]);
    }
    twin_text_add(w->out, "    {0, 1, UNSIGNED, IGNORED}};\n");
}

/* Defines its arrays, and gives the initialiser of its `memory_data`. */
static const char *add_memory(program_writer *w, size_t index)
{
    twin_arena *arena = &w->arena;
    const twin_memory *memory = &w->launch->memories[index];
    const twin_expectation e =
        twin_expectation_of(arena, w->screening.exam, w->request->check->args, index);
    const char *const roles[] = {"initial", "expected", "low", "high"};
    const void *const contents[] = {memory->bytes, e.expected, e.low, e.high};
    const char *blobs[TWIN_COUNT(roles)];
    for (size_t i = 0; i < TWIN_COUNT(roles); i++) {
        const bool is_initial =
            i > 0 && contents[i] && memcmp(contents[i], memory->bytes, memory->size) == 0;
        blobs[i] = is_initial ? blobs[0]
                              : add_blob(w, twin_arena_format(arena, "%s_%zu", roles[i], index),
                                         e.type, contents[i], memory->size);
    }
    add_runs(w, index, &e);
    twin_text_add(w->out, "\n");
    return twin_arena_format(
        arena,
        "    {.name = %s, .size = %" PRIu64 ", .first = %" PRIu64 ", .element = %" PRIu64
        ", .runs = runs_%zu, .strays = %" PRIu64 "ull, .is_loose = %d,\n"
        "     .initial = %s, .expected = %s,\n     .low = %s, .high = %s},\n",
        short_literal(w, e.name ? e.name : ""), memory->size, e.first, e.element_size, index,
        e.strays, e.is_loose, blobs[0], blobs[1], blobs[2], blobs[3]);
}

static void add_memories(program_writer *w)
{
    const size_t count = w->launch->memory_count;
    const char **rows = TWIN_NEW_ARRAY(&w->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        rows[i] = add_memory(w, i);
    }
    twin_text_add(w->out, "static const memory_data memories[] = {\n");
    for (size_t i = 0; i < count; i++) {
        twin_text_add(w->out, rows[i]);
    }
    twin_text_add(w->out, "    {.name = NULL}};\n\n");
}

static void add_image(program_writer *w, const twin_arg *arg)
{
    static const char *const types[] = {[TWIN_IMAGE_1D] = "1D",
                                        [TWIN_IMAGE_1D_BUFFER] = "1D_BUFFER",
                                        [TWIN_IMAGE_1D_ARRAY] = "1D_ARRAY",
                                        [TWIN_IMAGE_2D] = "2D",
                                        [TWIN_IMAGE_2D_ARRAY] = "2D_ARRAY",
                                        [TWIN_IMAGE_3D] = "3D"};
    const twin_image_layout *image = &arg->image;
    twin_text_format(
        w->out,
        ",\n     .image = {CL_MEM_OBJECT_IMAGE%s, %s, {%#x, %#x}, %u,\n               %" PRIu64
        ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 "}",
        types[image->kind],
        arg->access == TWIN_ACCESS_READ    ? "CL_MEM_READ_ONLY"
        : arg->access == TWIN_ACCESS_WRITE ? "CL_MEM_WRITE_ONLY"
                                           : "CL_MEM_READ_WRITE",
        image->channel_order, image->channel_type,
        twin_image_texel_bytes(image->channel_order, image->channel_type), image->width,
        image->height, image->depth * image->layers, image->row_pitch, image->slice_pitch);
}

static void add_sampler(program_writer *w, uint32_t bits)
{
    static const char *const modes[] = {"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT",
                                        "MIRRORED_REPEAT"};
    const uint32_t mode = bits & (TWIN_SAMPLER_NEAREST - 1);
    twin_text_format(w->out, "SAMPLER, .sampler = {%s, CL_ADDRESS_%s, CL_FILTER_%s}",
                     bits & TWIN_SAMPLER_NORMALIZED ? "CL_TRUE" : "CL_FALSE",
                     modes[mode / TWIN_SAMPLER_CLAMP_TO_EDGE % TWIN_COUNT(modes)],
                     bits & TWIN_SAMPLER_LINEAR ? "LINEAR" : "NEAREST");
}

static void add_argument(program_writer *w, const twin_arg *arg, const char *value)
{
    if (arg->kind == TWIN_PARAM_VALUE) {
        twin_text_format(w->out, "VALUE, .size = %" PRIu64 ", .value = %s", arg->size, value);
    } else if (arg->kind == TWIN_PARAM_SAMPLER) {
        add_sampler(w, arg->sampler);
    } else if (arg->kind == TWIN_PARAM_LOCAL) {
        twin_text_format(w->out, "LOCAL, .size = %" PRIu64, arg->size);
    } else if (arg->memory == TWIN_NO_MEMORY) {
        twin_text_add(w->out, "NULL_POINTER");
    } else {
        twin_text_format(w->out, "%s, .size = %" PRIu64 ", .memory = %zu, .offset = %" PRIu64,
                         arg->kind == TWIN_PARAM_IMAGE ? "IMAGE" : "BUFFER", arg->size, arg->memory,
                         arg->offset);
    }
    if (arg->kind == TWIN_PARAM_IMAGE) {
        add_image(w, arg);
    }
}

static void add_arguments(program_writer *w)
{
    const twin_call *call = &w->launch->call;
    const twin_param *params = w->screening.exam->signature->params;
    const char **values = TWIN_NEW_ARRAY(&w->arena, const char *, call->arg_count + 1);
    for (size_t i = 0; i < call->arg_count; i++) {
        if (call->args[i].kind == TWIN_PARAM_VALUE) {
            values[i] =
                add_blob(w, twin_arena_format(&w->arena, "value_%zu", i),
                         params[i].layout->fields ? TWIN_SCALAR_UCHAR : params[i].layout->scalar,
                         call->args[i].value, call->args[i].size);
        }
    }
    twin_text_add(w->out, "static const arg_data args[] = {\n");
    for (size_t i = 0; i < call->arg_count; i++) {
        twin_text_format(w->out, "    {.name = %s, .kind = ", short_literal(w, params[i].name));
        add_argument(w, &call->args[i], values[i]);
        twin_text_add(w->out, "},\n");
    }
    twin_text_add(w->out, "    {.name = NULL}};\n\n");
}

static void add_sizes(program_writer *w, const char *field, const uint64_t sizes[3])
{
    twin_text_format(w->out, "    .%s = {%" PRIu64 ", %" PRIu64 ", %" PRIu64 "},\n", field,
                     sizes[0], sizes[1], sizes[2]);
}

static void add_field(program_writer *w, const char *field, const char *value)
{
    twin_text_format(w->out, "    .%s = %s,\n", field, short_literal(w, value));
}

static void add_launch(program_writer *w)
{
    const twin_standalone_request *request = w->request;
    const twin_profile *target = &w->screening.exam->target;
    const twin_kernel_facts *facts = w->screening.exam->facts;
    const twin_range *range = &w->launch->call.range;
    const twin_inspect_report *report = w->screening.exam->report;
    twin_text_format(w->out,
                     "static const launch_data launch = {\n    .units = units,\n"
                     "    .unit_count = %zu,\n    .memories = memories,\n    .args = args,\n"
                     "    .dims = %u,\n",
                     w->launch->source.unit_count, range->dims);
    add_sizes(w, "global", range->global);
    add_sizes(w, "local", range->local);
    add_sizes(w, "offset", range->offset);
    add_field(w, "kernel", w->launch->call.kernel);
    add_field(w, "failed_device", request->has_failed ? target->name : "");
    add_field(w, "failed_driver", request->has_failed ? target->driver_version : "");
    add_field(w, "doubt", w->doubt ? w->doubt : "");
    twin_text_format(w->out, "    .is_faulty = %d,\n",
                     twin_result_is_failure(&w->screening.result));
    add_field(w, "key", request->portable->key.digits);
    twin_text_format(w->out,
                     "    .seed = %" PRIu64 "ull,\n    .seconds = %u,\n    .address_bits = %u,\n"
                     "    .needs_subnormals = %d,\n    .needs_full_profile = %d,\n"
                     "    .needs_sub_group_size = %d};\n",
                     request->seed, twin_standalone_seconds(report ? report->operations : 0),
                     target->address_bits, facts->uses_floats && target->float_subnormals,
                     facts->uses_floats && !target->embedded,
                     facts->uses_sub_groups && !w->screening.exam->signature->required_sub_group);
}

/* Works out the bounds if it can, and gives the reason why they blame no device, or NULL. */
static const char *find_bounds(program_writer *w)
{
    twin_examination *exam = w->screening.exam;
    const char *doubt = twin_screening_doubt(&w->screening);
    if (twin_examination_is_complete(exam) && twin_examination_bound(exam, NULL) != TWIN_OK &&
        !doubt) {
        return twin_arena_format(&w->arena, "no values are expected: %s", twin_last_error());
    }
    return doubt;
}

static void write_program(void *context)
{
    program_writer *w = context;
    w->doubt = find_bounds(w);
    for (const char *line = twin_embedded_find(twin_standalone_files, "repro.c")->text; *line;) {
        const size_t length = strcspn(line, "\n") + 1;
        if (strncmp(line, marker, length) == 0) {
            add_units(w);
            add_memories(w);
            add_arguments(w);
            add_launch(w);
        } else if (strncmp(line, directive, strlen(directive)) == 0) {
            const char *quoted = line + strlen(directive);
            const char *name = twin_arena_string(&w->arena, quoted, strcspn(quoted, "\""));
            twin_text_add(w->out, twin_embedded_find(twin_standalone_files, name)->text);
        } else {
            twin_text_append(w->out, line, length);
        }
        line += length;
    }
}

twin_status twin_standalone_write(twin_text *out, const twin_standalone_request *request,
                                  twin_text *doubt)
{
    program_writer w = {out, request, .launch = &request->portable->launch};
    twin_check_request check = *request->check;
    check.launch = w.launch;
    check.macros_unknown = false; /* a portable launch leaves no #if to the device */
    twin_runner *runner = NULL;
    twin_status status = twin_runner_create(&runner, &(twin_supplier){0});
    status = status == TWIN_OK ? twin_screening_start(&w.screening, runner, &check) : status;
    status = status == TWIN_OK ? twin_arena_guard(&w.arena, write_program, &w) : status;
    if (doubt && w.doubt) {
        twin_text_add(doubt, w.doubt);
    }
    twin_screening_release(&w.screening);
    twin_runner_destroy(runner);
    twin_arena_release(&w.arena);
    return status == TWIN_OK ? twin_text_status(out) : status;
}
