/* Storing an argument: as numbers where those are few and give the same bytes again, and as the
 * bytes themselves elsewhere. */
#include "core/image.h"
#include "core/shape.h"
#include "diffcheck/case/store/writer.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_WRITTEN_NUMBERS = 256,
    MOST_WRITTEN_BYTES = 128,
    MOST_WRITTEN_SPANS = 16,
    NUMBERS_PER_LINE = 16
};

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

/* Whether the components of these elements, written as numbers, give every byte of them. */
static bool are_numbers(twin_case_writer *writer, const twin_layout *element, const char *bytes,
                        uint64_t size)
{
    if (!element->size || size % element->size || element->address_sized) {
        return false;
    }
    twin_shape shape = twin_shape_components(&writer->arena, element);
    if (!shape.scalar_count || size / element->size * shape.scalar_count > MOST_WRITTEN_NUMBERS) {
        return false;
    }
    char *rest = twin_arena_copy(&writer->arena, bytes, size);
    for (uint64_t start = 0; start < size; start += element->size) {
        for (const twin_scalar_span *span = shape.spans; span < shape.spans + shape.span_count;
             span++) {
            size_t each = twin_scalars[span->type].size;
            for (uint64_t i = 0, at = start + span->offset; i < span->count; i++, at += each) {
                if (is_plain_number(span->type, bytes + at)) {
                    memset(rest + at, 0, each);
                }
            }
        }
    }
    return rest[0] == 0 && memcmp(rest, rest + 1, size - 1) == 0;
}

static void add_numbers(twin_case_writer *writer, const twin_layout *element, const char *bytes,
                        uint64_t size, bool as_list)
{
    twin_shape shape = twin_shape_components(&writer->arena, element);
    uint64_t written = 0;
    twin_text_add(&writer->json, as_list ? "[" : "");
    for (uint64_t start = 0; start < size; start += element->size) {
        for (const twin_scalar_span *span = shape.spans; span < shape.spans + shape.span_count;
             span++) {
            for (uint64_t i = 0; i < span->count; i++, written++) {
                const char *at = bytes + start + span->offset + i * twin_scalars[span->type].size;
                if (written) {
                    twin_text_add(&writer->json, written % NUMBERS_PER_LINE ? ", " : ",\n      ");
                }
                twin_store_number(writer, twin_datum_load(span->type, at), span->type);
            }
        }
    }
    twin_text_add(&writer->json, as_list ? "]" : "");
}

static const char *file_suffix(twin_case_writer *writer, size_t index, const char *extension)
{
    return twin_arena_format(&writer->arena, ".%s.%s",
                             writer->request->signature->params[index].name, extension);
}

static void add_bytes(twin_case_writer *writer, size_t index, const char *bytes, uint64_t size)
{
    if (size > MOST_WRITTEN_BYTES) {
        twin_text_add(&writer->json, "\"file\": ");
        twin_store_string(writer,
                          twin_store_file(writer, file_suffix(writer, index, "bin"), bytes, size));
        return;
    }
    twin_text_add(&writer->json, "\"bytes\": \"");
    for (uint64_t i = 0; i < size; i++) {
        twin_text_format(&writer->json, "%02x", (unsigned char)bytes[i]);
    }
    twin_text_add(&writer->json, "\"");
}

static void add_value(twin_case_writer *writer, size_t index)
{
    const twin_arg *arg = &writer->request->launch->call.args[index];
    const twin_layout *layout = writer->request->signature->params[index].layout;
    if (arg->size == layout->size && are_numbers(writer, layout, arg->value, arg->size)) {
        add_numbers(writer, layout, arg->value, arg->size, layout->kind != TWIN_LAYOUT_SCALAR);
        return;
    }
    twin_text_add(&writer->json, "{");
    add_bytes(writer, index, arg->value, arg->size);
    twin_text_add(&writer->json, "}");
}

/* An unset byte holds whatever the driver or the program left there, which may be private. */
static const char *zero_unset_bytes(twin_case_writer *writer, const twin_memory *memory)
{
    if (!memory->unset) {
        return memory->bytes;
    }
    char *bytes = twin_arena_copy(&writer->arena, memory->bytes, memory->size);
    for (uint64_t at = 0; at < memory->size; at++) {
        if (twin_byte_is_unset(memory->unset, at)) {
            bytes[at] = 0;
        }
    }
    return bytes;
}

static void add_contents(twin_case_writer *writer, size_t index, const twin_layout *element,
                         const twin_memory *memory, bool counted)
{
    const char *bytes = zero_unset_bytes(writer, memory);
    uint64_t each = element->size;
    if (memory->size > each && memcmp(bytes, bytes + each, memory->size - each) == 0 &&
        are_numbers(writer, element, bytes, each)) {
        if (counted) {
            twin_text_format(&writer->json, "\"count\": %" PRIu64 ", ", memory->size / each);
        }
        twin_text_add(&writer->json, "\"fill\": ");
        add_numbers(writer, element, bytes, each, element->kind != TWIN_LAYOUT_SCALAR);
    } else if (are_numbers(writer, element, bytes, memory->size)) {
        twin_text_add(&writer->json, "\"values\": ");
        add_numbers(writer, element, bytes, memory->size, true);
    } else {
        add_bytes(writer, index, bytes, memory->size);
    }
}

static void add_unset(twin_case_writer *writer, size_t index, const twin_memory *memory)
{
    uint64_t edges[2 * MOST_WRITTEN_SPANS + 2];
    size_t count = 0;
    for (uint64_t at = 0; memory->unset && at <= memory->size && count < TWIN_COUNT(edges); at++) {
        bool is_unset = at < memory->size && twin_byte_is_unset(memory->unset, at);
        if (is_unset != (count % 2 == 1)) {
            edges[count++] = at;
        }
    }
    if (count == 0) {
        return;
    }
    twin_text_add(&writer->json, ", \"unset\": ");
    if (count == TWIN_COUNT(edges)) {
        twin_store_string(writer, twin_store_file(writer, file_suffix(writer, index, "unset"),
                                                  memory->unset, (memory->size + 7) / 8));
    } else if (edges[1] - edges[0] == memory->size) {
        twin_text_add(&writer->json, "true");
    } else {
        for (size_t i = 0; i < count; i += 2) {
            twin_text_add(&writer->json, i ? ", " : "[");
            twin_store_sizes(writer, (uint64_t[]){edges[i], edges[i + 1] - edges[i]}, 2);
        }
        twin_text_add(&writer->json, "]");
    }
}

/* Appends the "image" key, and says whether the image is just its texels, side by side. */
static bool add_image(twin_case_writer *writer, const twin_arg *arg)
{
    const twin_image_layout *image = &arg->image;
    uint64_t sizes[3] = {image->width};
    size_t count = 1;
    if (image->kind >= TWIN_IMAGE_2D) {
        sizes[count++] = image->height;
    }
    if (image->kind == TWIN_IMAGE_1D_ARRAY || image->kind > TWIN_IMAGE_2D) {
        sizes[count++] = image->depth * image->layers;
    }
    twin_text_add(&writer->json, "\"image\": {\"size\": ");
    twin_store_sizes(writer, sizes, count);
    twin_text_format(&writer->json, ", \"order\": \"%s\", \"type\": \"%s\"",
                     twin_image_order_name(image->channel_order),
                     twin_image_type_name(image->channel_type));
    twin_image_layout tight = *image;
    uint64_t bytes = 0;
    tight.row_pitch = tight.slice_pitch = 0;
    bool is_tight = twin_image_layout_complete(&tight, &bytes) == TWIN_OK &&
                    tight.row_pitch == image->row_pitch && tight.slice_pitch == image->slice_pitch;
    if (!is_tight) {
        twin_text_format(&writer->json, ", \"row_pitch\": %" PRIu64 ", \"slice_pitch\": %" PRIu64,
                         image->row_pitch, image->slice_pitch);
    }
    twin_text_add(&writer->json, "}, ");
    return is_tight && arg->size == bytes;
}

static void add_memory(twin_case_writer *writer, size_t index)
{
    const twin_launch *launch = writer->request->launch;
    const twin_param *params = writer->request->signature->params;
    const twin_arg *arg = &launch->call.args[index];
    const twin_memory *memory = &launch->memories[arg->memory];
    bool is_image = arg->kind == TWIN_PARAM_IMAGE;
    const twin_layout *element =
        is_image
            ? twin_layout_make(&writer->arena, twin_image_channel_scalar(arg->image.channel_type),
                               twin_image_channel_count(arg->image.channel_order))
            : twin_layout_or_byte(params[index].layout);
    twin_text_add(&writer->json, "{");
    bool is_whole = is_image ? add_image(writer, arg) : arg->size % element->size == 0;
    is_whole &= arg->size == memory->size;
    size_t owner = 0;
    while (launch->call.args[owner].memory != arg->memory ||
           (launch->call.args[owner].kind != TWIN_PARAM_BUFFER &&
            launch->call.args[owner].kind != TWIN_PARAM_IMAGE)) {
        owner++;
    }
    if (owner != index) {
        twin_text_add(&writer->json, "\"same\": ");
        twin_store_string(writer, params[owner].name);
    } else {
        add_contents(writer, index, is_whole ? element : twin_layout_or_byte(NULL), memory,
                     !is_image || !is_whole);
        add_unset(writer, index, memory);
    }
    if (arg->host_access) {
        twin_text_format(&writer->json, ", \"flags\": \"%s_only\"",
                         arg->host_access == TWIN_ACCESS_READ ? "read" : "write");
    }
    if (arg->misalignment) {
        twin_text_format(&writer->json, ", \"misalignment\": %u", arg->misalignment);
    }
    if (!is_whole) {
        twin_text_add(&writer->json, ", \"part\": ");
        twin_store_sizes(writer, (uint64_t[]){arg->offset, arg->size}, 2);
    }
    twin_text_add(&writer->json, "}");
}

static void add_local(twin_case_writer *writer, size_t index)
{
    uint64_t size = writer->request->launch->call.args[index].size;
    uint64_t each = twin_layout_or_byte(writer->request->signature->params[index].layout)->size;
    twin_text_format(&writer->json, "{\"count\": %" PRIu64 "%s}", size % each ? size : size / each,
                     size % each ? ", \"type\": \"uchar\"" : "");
}

static void add_sampler(twin_case_writer *writer, uint32_t sampler)
{
    uint32_t address = sampler & (TWIN_SAMPLER_NEAREST - 1);
    twin_text_format(&writer->json,
                     "{\"sampler\": {\"normalized\": %s, \"address\": \"%s\", \"filter\": \"%s\"}}",
                     sampler & TWIN_SAMPLER_NORMALIZED ? "true" : "false",
                     twin_sampler_address_names[address / TWIN_SAMPLER_CLAMP_TO_EDGE],
                     sampler & TWIN_SAMPLER_LINEAR ? "linear" : "nearest");
}

void twin_store_argument(twin_case_writer *writer, size_t index)
{
    const twin_arg *arg = &writer->request->launch->call.args[index];
    if (arg->kind == TWIN_PARAM_VALUE) {
        add_value(writer, index);
    } else if (arg->kind == TWIN_PARAM_LOCAL) {
        add_local(writer, index);
    } else if (arg->kind == TWIN_PARAM_SAMPLER) {
        add_sampler(writer, arg->sampler);
    } else if (arg->memory == TWIN_NO_MEMORY) {
        twin_text_add(&writer->json, "null");
    } else {
        add_memory(writer, index);
    }
}
