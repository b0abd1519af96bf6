/* Stores a launch. An argument is written as numbers where those are few and give the same bytes
 * again, and as the bytes themselves elsewhere. A failure jumps to the arena's `escape`. */
#include "diffcheck/case/store.h"

#include "core/file.h"
#include "core/image.h"
#include "core/option.h"
#include "core/shape.h"
#include "diffcheck/case/case.h"
#include "diffcheck/case/format.h"
#include "emu/source/source.h"

#include <string.h>

enum {
    MOST_WRITTEN_NUMBERS = 256,
    MOST_WRITTEN_BYTES = 128,
    MOST_WRITTEN_SPANS = 16
};

typedef struct case_writer {
    const twin_check_request *request;
    const char *description;
    const twin_store_target *target;
    twin_arena arena;
    twin_source_file *files;
    size_t file_count;
} case_writer;

static void put(const twin_node *object, const char *key, json_t *value)
{
    twin_codec_put(TWIN_KEY(object, key), value);
}

static void put_string(twin_node *node, const char *text)
{
    json_t *string = json_string(text);
    if (!string) {
        twin_arena_fail(node->arena, TWIN_ERR_ARGUMENT,
                        "a case file cannot hold \"%s\", which is not UTF-8", text);
    }
    twin_codec_put(node, string);
}

/* Adds the file NAME`suffix`, whose bytes are borrowed, and gives its path from the case. */
static const char *add_file(case_writer *w, const char *suffix, const void *bytes, size_t size)
{
    const char *name = twin_arena_format(&w->arena, "%s%s", w->target->name, suffix);
    TWIN_PUSH(&w->arena, w->files, w->file_count, ((twin_source_file){name, bytes, size}));
    return name;
}

/* Arguments. The key of an argument's node is its parameter's name. */

static bool is_plain_number(twin_scalar type, const char *bytes)
{
    char text[TWIN_DATUM_TEXT_BYTES];
    char again[sizeof(uint64_t)];
    twin_datum number = twin_datum_load(type, bytes);
    twin_datum_format(&number, type, text);
    if (!twin_datum_parse(text, &number) || !twin_datum_fit(&number, type)) {
        return false;
    }
    twin_datum_store(&number, type, again);
    return memcmp(again, bytes, twin_scalars[type].size) == 0;
}

/* The components of these elements: a list, or with `may_be_one` a lone scalar as itself. NULL if
 * they are too many, or would not give every byte. */
static json_t *numbers_of(twin_arena *arena, const twin_layout *element, const char *bytes,
                          uint64_t size, bool may_be_one)
{
    if (!size || !element->size || size % element->size || element->address_sized) {
        return NULL;
    }
    const twin_shape shape = twin_shape_components(arena, element);
    if (!shape.scalar_count || size / element->size * shape.scalar_count > MOST_WRITTEN_NUMBERS) {
        return NULL;
    }
    char *rest = twin_arena_copy(arena, bytes, size);
    json_t *list = json_array();
    for (twin_scalar_walk at = {shape, .size = size}; twin_scalar_next(&at);) {
        const char *scalar = bytes + at.offset;
        list = twin_json_append(list, twin_json_number(twin_datum_load(at.type, scalar), at.type));
        memset(rest + at.offset, !is_plain_number(at.type, scalar), twin_scalars[at.type].size);
    }
    json_t *numbers =
        may_be_one && element->kind == TWIN_LAYOUT_SCALAR ? json_array_get(list, 0) : list;
    numbers = rest[0] == 0 && memcmp(rest, rest + 1, size - 1) == 0 ? json_incref(numbers) : NULL;
    json_decref(list);
    return numbers;
}

static void put_bytes(case_writer *w, const twin_node *arg, const char *bytes, uint64_t size)
{
    if (size > MOST_WRITTEN_BYTES) {
        const char *suffix = twin_arena_format(&w->arena, ".%s.bin", arg->key);
        put_string(TWIN_KEY(arg, "file"), add_file(w, suffix, bytes, size));
    } else {
        put(arg, "bytes", twin_json_hexadecimal(bytes, size));
    }
}

/* An unset byte holds whatever the driver or the program left there, which may be private. */
static const char *zero_unset_bytes(twin_arena *arena, const twin_memory *memory)
{
    if (!memory->unset) {
        return memory->bytes;
    }
    char *bytes = twin_arena_copy(arena, memory->bytes, memory->size);
    for (uint64_t at = 0; at < memory->size; at++) {
        if (twin_byte_is_unset(memory->unset, at)) {
            bytes[at] = 0;
        }
    }
    return bytes;
}

static void put_contents(case_writer *w, const twin_node *arg, const twin_layout *element,
                         const twin_memory *memory, bool is_counted)
{
    const char *bytes = zero_unset_bytes(&w->arena, memory);
    const uint64_t each = element->size;
    const bool repeats =
        memory->size > each && memcmp(bytes, bytes + each, memory->size - each) == 0;
    json_t *numbers = numbers_of(&w->arena, element, bytes, repeats ? each : memory->size, repeats);
    if (!numbers) {
        put_bytes(w, arg, bytes, memory->size);
    } else if (json_object_update_new(
                   arg->json,
                   json_pack("{s:o*,s:o}", "count",
                             repeats && is_counted ? twin_json_whole(memory->size / each) : NULL,
                             repeats ? "fill" : "values", numbers)) != 0) {
        twin_arena_escape(&w->arena, twin_fail_memory());
    }
}

static void put_unset(case_writer *w, const twin_node *arg, const twin_memory *memory)
{
    twin_node *node = TWIN_KEY(arg, "unset");
    uint64_t edges[2 * MOST_WRITTEN_SPANS + 2];
    size_t count = 0;
    for (uint64_t at = 0; memory->unset && at <= memory->size && count < TWIN_COUNT(edges); at++) {
        bool is_unset = at < memory->size && twin_byte_is_unset(memory->unset, at);
        if (is_unset != (count % 2 == 1)) {
            edges[count++] = at;
        }
    }
    if (count == TWIN_COUNT(edges)) {
        const char *suffix = twin_arena_format(&w->arena, ".%s.unset", arg->key);
        put_string(node, add_file(w, suffix, memory->unset, (memory->size + 7) / 8));
    } else if (count) {
        const bool is_all = edges[1] - edges[0] == memory->size;
        twin_codec_put(node, is_all ? json_true() : json_array());
        for (size_t i = 0; !is_all && i < count; i += 2) {
            twin_codec_put(TWIN_ITEM(node, i),
                           twin_json_sizes((uint64_t[]){edges[i], edges[i + 1] - edges[i]}, 2));
        }
    }
}

/* Says whether the image is just its texels, side by side. */
static bool put_image(twin_node *node, const twin_arg *arg)
{
    const twin_image_layout *image = &arg->image;
    twin_image_layout tight = *image;
    uint64_t *axes[3], bytes = 0;
    const unsigned count = twin_image_axes(&tight, axes);
    twin_codec_put(node,
                   json_pack("{s:o,s:s,s:s}", "size",
                             twin_json_sizes((uint64_t[]){*axes[0], *axes[1], *axes[2]}, count),
                             "order", twin_image_order_name(image->channel_order), "type",
                             twin_image_type_name(image->channel_type)));
    tight.row_pitch = tight.slice_pitch = 0;
    const bool is_tight = twin_image_layout_complete(&tight, &bytes) == TWIN_OK &&
                          tight.row_pitch == image->row_pitch &&
                          tight.slice_pitch == image->slice_pitch;
    if (!is_tight) {
        put(node, "row_pitch", twin_json_whole(image->row_pitch));
        put(node, "slice_pitch", twin_json_whole(image->slice_pitch));
    }
    return is_tight && arg->size == bytes;
}

static void put_memory(case_writer *w, twin_node *node, size_t index)
{
    const twin_launch *launch = w->request->launch;
    const twin_param *params = w->request->signature->params;
    const twin_arg *arg = &launch->call.args[index];
    const twin_memory *memory = &launch->memories[arg->memory];
    const bool is_image = arg->kind == TWIN_PARAM_IMAGE;
    const twin_layout *element = is_image ? twin_layout_of_texel(&w->arena, &arg->image)
                                          : twin_layout_or_byte(params[index].layout);
    twin_codec_put(node, json_object());
    bool is_whole =
        is_image ? put_image(TWIN_KEY(node, "image"), arg) : arg->size % element->size == 0;
    is_whole &= arg->size == memory->size;
    size_t owner = 0;
    while (!twin_arg_has_memory(&launch->call.args[owner]) ||
           launch->call.args[owner].memory != arg->memory) {
        owner++;
    }
    if (owner != index) {
        put_string(TWIN_KEY(node, "same"), params[owner].name);
    } else {
        put_contents(w, node, is_whole ? element : twin_layout_or_byte(NULL), memory,
                     !is_image || !is_whole);
        put_unset(w, node, memory);
    }
    if (arg->host_access) {
        put(node, "flags",
            json_string(arg->host_access == TWIN_ACCESS_READ ? "read_only" : "write_only"));
    }
    twin_codec_count(TWIN_KEY(node, "misalignment"), &(uint64_t){arg->misalignment});
    if (!is_whole) {
        put(node, "part", twin_json_sizes((uint64_t[]){arg->offset, arg->size}, 2));
    }
}

static void put_argument(case_writer *w, twin_node *node, size_t index)
{
    const twin_arg *arg = &w->request->launch->call.args[index];
    const twin_layout *layout = twin_layout_or_byte(w->request->signature->params[index].layout);
    if (arg->kind == TWIN_PARAM_VALUE) {
        json_t *numbers = arg->size == layout->size
                              ? numbers_of(&w->arena, layout, arg->value, arg->size, true)
                              : NULL;
        twin_codec_put(node, numbers ? numbers : json_object());
        if (!numbers) {
            put_bytes(w, node, arg->value, arg->size);
        }
    } else if (arg->kind == TWIN_PARAM_LOCAL) {
        const bool is_whole = arg->size % layout->size == 0;
        twin_codec_put(node,
                       json_pack("{s:o,s:s*}", "count",
                                 twin_json_whole(is_whole ? arg->size / layout->size : arg->size),
                                 "type", is_whole ? NULL : "uchar"));
    } else if (arg->kind == TWIN_PARAM_SAMPLER) {
        const uint32_t address = arg->sampler & (TWIN_SAMPLER_NEAREST - 1);
        twin_codec_put(
            node, json_pack("{s:{s:b,s:s,s:s}}", "sampler", "normalized",
                            arg->sampler & TWIN_SAMPLER_NORMALIZED, "address",
                            twin_sampler_address_names[address / TWIN_SAMPLER_CLAMP_TO_EDGE],
                            "filter", arg->sampler & TWIN_SAMPLER_LINEAR ? "linear" : "nearest"));
    } else if (arg->memory == TWIN_NO_MEMORY) {
        twin_codec_put(node, json_null());
    } else {
        put_memory(w, node, index);
    }
}

/* The rest of the case. */

/* The headers go into a folder, so that a device builds the unit in one step, as it first did.
 * `tag` sets the unit's files apart from those of others. */
static void put_unit(case_writer *w, const twin_node *object, const twin_source_unit *unit,
                     const char *tag)
{
    twin_arena *arena = &w->arena;
    twin_node *names = TWIN_KEY(object, "source");
    const bool several = unit->file_count > 1;
    if (several) {
        twin_codec_put(names, json_array());
    }
    for (size_t i = 0; i < unit->file_count; i++) {
        const char *suffix = several ? twin_arena_format(arena, "%s.%zu.cl", tag, i + 1)
                                     : twin_arena_format(arena, "%s.cl", tag);
        put_string(several ? TWIN_ITEM(names, i) : names,
                   add_file(w, suffix, unit->files[i].text, unit->files[i].length));
    }
    for (size_t i = 0; i < unit->header_count; i++) {
        const twin_source_file *header = &unit->headers[i];
        add_file(w, twin_arena_format(arena, "%s.include/%s", tag, header->name), header->text,
                 header->length);
    }
    const char *folder = twin_arena_format(arena, "%s%s.include", w->target->name, tag);
    twin_text options = {0};
    twin_text_add(&options, unit->options);
    if (unit->header_count) {
        twin_text_add(&options, options.length ? " -I " : "-I ");
        twin_option_write(&options, folder);
    }
    if (options.length || options.failed) {
        put_string(TWIN_KEY(object, "options"), twin_text_keep(&options, arena));
    }
}

static void put_source(case_writer *w, const twin_node *root)
{
    const twin_source source =
        twin_source_detach(&w->arena, &w->request->launch->source, w->request->module);
    twin_node *linked = TWIN_KEY(root, "link");
    put_unit(w, root, source.units, "");
    if (source.unit_count > 1) {
        twin_codec_put(linked, json_array());
    }
    for (size_t i = 1; i < source.unit_count; i++) {
        twin_node *item = TWIN_ITEM(linked, i - 1);
        twin_codec_put(item, json_object());
        put_unit(w, item, &source.units[i], twin_arena_format(&w->arena, ".unit%zu", i + 1));
    }
}

static json_t *unless_zero(double real, uint64_t whole)
{
    return real != 0 ? json_real(real) : whole ? twin_json_whole(whole) : NULL;
}

static void put_declarations(const twin_check_options *options, const twin_node *root)
{
    const twin_tolerance *margin = &options->tolerance;
    const twin_assumptions *assumed = &options->assumed;
    if (margin->relative != 0 || margin->absolute != 0 || margin->ulps) {
        put(root, "tolerance",
            json_pack("{s:o*,s:o*,s:o*}", "relative", unless_zero(margin->relative, 0), "absolute",
                      unless_zero(margin->absolute, 0), "ulps", unless_zero(0, margin->ulps)));
    }
    if (assumed->lockstep || assumed->sub_group_size || assumed->address_bits) {
        put(root, "assume",
            json_pack("{s:o*,s:o*,s:o*}", "lockstep", unless_zero(0, assumed->lockstep),
                      "sub_group_size", unless_zero(0, assumed->sub_group_size), "address_bits",
                      unless_zero(0, assumed->address_bits)));
    }
    twin_node *list = TWIN_KEY(root, "suppress");
    char *rest =
        twin_arena_format(root->arena, "%s", options->suppressions ? options->suppressions : "");
    for (const char *rule; (rule = strtok_r(rest, "\r\n", &rest));) {
        if (!list->json) {
            twin_codec_put(list, json_array());
        }
        put_string(TWIN_ITEM(list, 0), rule);
    }
}

static void write_case(twin_node *root, void *context)
{
    case_writer *w = context;
    const twin_check_request *request = w->request;
    const twin_call *call = &request->launch->call;
    twin_codec_put(root, json_pack("{s:i,s:o*}", "format", TWIN_CASE_FORMAT, "description",
                                   twin_json_text(w->description)));
    put_source(w, root);
    put_declarations(&request->options, root);
    const twin_node args = twin_case_put_call(root, call->kernel, &call->range);
    for (size_t i = 0; i < call->arg_count; i++) {
        put_argument(w, TWIN_KEY(&args, request->signature->params[i].name), i);
    }
    const char *text = twin_case_text(&w->arena, root->json);
    add_file(w, ".json", text, strlen(text));
    twin_arena_require(&w->arena, twin_store_write(&w->arena, w->target, w->files, w->file_count));
}

twin_status twin_launch_store(const twin_check_request *request, const char *description,
                              const twin_store_target *target)
{
    case_writer w = {request, description, .target = target};
    twin_node root = {NULL, &w.arena, .document = &(twin_document){"", .is_being_written = true}};
    const twin_status status = twin_node_guard(&root, write_case, &w);
    json_decref(root.json);
    twin_arena_release(&w.arena);
    return status;
}

twin_status twin_store_write(twin_arena *arena, const twin_store_target *target,
                             const twin_source_file *files, size_t count)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        const char *path = twin_path_join(arena, target->folder, files[i].name);
        status =
            twin_output_check(target->files, target->kind, path, files[i].text, files[i].length);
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
