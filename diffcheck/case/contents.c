/* A buffer's contents: generated, written out, or read from a file. */
#include "diffcheck/case/contents.h"

#include "core/file.h"
#include "core/os/machine.h"
#include "core/os/memory.h"
#include "diffcheck/case/npy.h"
#include "diffcheck/case/series.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The same part of each of a buffer's elements: the whole of it, or one field. */
typedef struct column {
    const char *name;
    const twin_layout *layout;
    char *bytes;
    uint64_t stride, count;
} column;

/* A check holds the inputs, the worker's copy of them, and each side's outputs. */
static uint64_t memory_allowance(void)
{
    return twin_machine_memory() / 4;
}

uint64_t twin_contents_size(const twin_node *node, const twin_layout *element, uint64_t count)
{
    uint64_t size;
    if (__builtin_mul_overflow(count, element->size, &size) || size > memory_allowance() ||
        node->arena->total + size > memory_allowance()) {
        twin_node_refuse(node,
                         "a count of %" PRIu64
                         " %s is too large: a case's buffers may take %" PRIu64
                         " MiB, a quarter of this machine's memory",
                         count, element->name, memory_allowance() >> 20);
    }
    return size;
}

static twin_contents allocate(const twin_node *node, const twin_layout *element, uint64_t count)
{
    uint64_t size = twin_contents_size(node, element, count);
    void *bytes = twin_arena_alloc(node->arena, size, 1);
    twin_memory_advise_large(bytes, size);
    return (twin_contents){bytes, size, false};
}

static void repeat_value(const twin_node *value, const column *to)
{
    uint64_t size = to->layout->size;
    twin_value_write(value, to->layout, to->bytes);
    if (size != to->stride) {
        for (uint64_t i = 1; i < to->count; i++) {
            memcpy(to->bytes + i * to->stride, to->bytes, size);
        }
        return;
    }
    for (uint64_t done = size, total = size * to->count; done < total; done *= 2) {
        memcpy(to->bytes + done, to->bytes, done < total - done ? done : total - done);
    }
}

static twin_series read_series(const twin_node *pair, const char *name, twin_scalar type)
{
    twin_series series = {.is_random = strcmp(pair->key, "random") == 0,
                          .stream = twin_random_stream(pair->document->seed, name),
                          .type = type};
    if (json_array_size(pair->json) != 2) {
        twin_node_refuse(pair, "expected %s", series.is_random ? "[LOW, HIGH]" : "[START, STEP]");
    }
    const twin_node *first = TWIN_ITEM(pair, 0);
    const twin_node *second = TWIN_ITEM(pair, 1);
    bool is_float = twin_scalars[type].is_float;
    series.first = twin_node_scalar(first, type);
    if (series.is_random) {
        series.second = twin_node_scalar(second, type);
    } else if (is_float) {
        series.first = twin_node_number(first);
        series.second = twin_node_number(second);
    } else {
        bool descends = twin_node_number(second).real < 0;
        series.second = twin_node_scalar(second, descends ? TWIN_SCALAR_LONG : TWIN_SCALAR_ULONG);
    }
    if (!isfinite(series.first.real) || !isfinite(series.second.real)) {
        twin_node_refuse(pair, "both numbers must be finite");
    }
    if (series.is_random && (is_float ? series.first.real > series.second.real
                                      : series.first.integer > series.second.integer)) {
        twin_node_refuse(pair, "LOW is above HIGH");
    }
    return series;
}

static void write_series(const twin_node *pair, const column *to)
{
    twin_shape shape = twin_shape_components(pair->arena, to->layout);
    uint64_t before = 0;
    for (size_t i = 0; i < shape.span_count; i++) {
        const twin_scalar_span *span = &shape.spans[i];
        twin_series series = read_series(pair, to->name, span->type);
        if (span->count * twin_scalars[span->type].size == to->stride) {
            twin_series_write(&series, 0, span->count * to->count, to->bytes);
            return;
        }
        for (uint64_t element = 0; element < to->count; element++) {
            twin_series_write(&series, element * shape.scalar_count + before, span->count,
                              to->bytes + element * to->stride + span->offset);
        }
        before += span->count;
    }
}

static bool is_series(const twin_node *node)
{
    return json_object_size(node->json) == 1 &&
           (json_object_get(node->json, "random") || json_object_get(node->json, "range"));
}

static void write_columns(const twin_node *object, const column *to)
{
    size_t count;
    const twin_field *fields = twin_value_fields(object, to->layout, &count);
    for (size_t i = 0; i < count; i++) {
        const twin_node *node = TWIN_KEY(object, fields[i].name);
        column part = {twin_arena_format(object->arena, "%s.%s", to->name, fields[i].name),
                       fields[i].layout, to->bytes + fields[i].offset, to->stride, to->count};
        if (is_series(node)) {
            write_series(TWIN_KEY(node, twin_contents_form(node)), &part);
        } else if (json_is_object(node->json) && twin_layout_is_record(part.layout)) {
            write_columns(node, &part);
        } else if (node->json) {
            repeat_value(node, &part);
        }
    }
}

static uint64_t whole_elements(const twin_node *node, const twin_layout *element,
                               uint64_t components, uint64_t each)
{
    if (each == 0 || components % each) {
        twin_node_refuse(
            node, "%" PRIu64 " components do not make whole elements: %s has %" PRIu64 "%s",
            components, element->name, each,
            element->kind == TWIN_LAYOUT_VECTOR && element->count == 3 ? ", the last being padding"
                                                                       : "");
    }
    return components / each;
}

static twin_contents read_values(const twin_node *list, const twin_layout *element)
{
    const size_t count = twin_node_length(list, "a list");
    const json_t *first = json_array_get(list->json, 0);
    if (json_is_number(first) || json_is_string(first)) {
        twin_shape shape = twin_shape_components(list->arena, element);
        twin_contents contents =
            allocate(list, element, whole_elements(list, element, count, shape.scalar_count));
        twin_value_write_components(list, shape, contents.bytes);
        return contents;
    }
    twin_contents contents = allocate(list, element, count);
    for (size_t i = 0; i < count; i++) {
        twin_value_write(TWIN_ITEM(list, i), element, (char *)contents.bytes + i * element->size);
    }
    return contents;
}

static twin_contents read_hexadecimal(const twin_node *node)
{
    static const char digits[] = "0123456789abcdef";
    const char *text = twin_node_string(node, "");
    unsigned char *bytes = twin_arena_alloc(node->arena, strlen(text) / 2 + 1, 1);
    uint64_t count = 0;
    for (const char *at = text; *at; at++) {
        const char *digit = strchr(digits, tolower((unsigned char)*at));
        if (digit) {
            bytes[count / 2] = (unsigned char)(bytes[count / 2] << 4 | (digit - digits));
            count++;
        } else if (*at != ' ') {
            twin_node_refuse(node, "character %td is not a hexadecimal digit", at - text + 1);
        }
    }
    if (count % 2) {
        twin_node_refuse(node, "an odd number of hexadecimal digits does not make whole bytes");
    }
    return (twin_contents){bytes, count / 2, true};
}

static void convert_value(const twin_node *node, const twin_npy *array, uint64_t index,
                          twin_scalar type, void *to)
{
    if (array->type == type) {
        twin_npy_get(array, index, to);
        return;
    }
    unsigned char bytes[sizeof(uint64_t)];
    twin_npy_get(array, index, bytes);
    twin_datum number = twin_datum_load(array->type, bytes);
    if (!twin_datum_fit(&number, type)) {
        char text[TWIN_DATUM_TEXT_BYTES];
        twin_datum_format(&number, array->type, text);
        twin_node_refuse(node, "%s: value %" PRIu64 ", the %s %s, does not fit %s",
                         twin_node_string(node, ""), index, twin_scalars[array->type].name, text,
                         twin_scalars[type].name);
    }
    twin_datum_store(&number, type, to);
}

static twin_contents read_npy(const twin_node *node, const twin_source_file *file,
                              const twin_layout *element)
{
    twin_npy array;
    if (twin_npy_parse(&array, file->text, file->length) != TWIN_OK) {
        twin_node_refuse(node, "%s: %s", file->name, twin_last_error());
    }
    bool unpadded = element->kind == TWIN_LAYOUT_VECTOR && element->count == 3 &&
                    !array.is_complex && array.axis_count && array.axes[array.axis_count - 1] == 3;
    twin_arena *arena = node->arena;
    twin_shape shape =
        unpadded ? twin_shape_significant(arena, element) : twin_shape_components(arena, element);
    uint64_t count = whole_elements(node, element, array.count, shape.scalar_count);
    twin_contents contents = allocate(node, element, count);
    twin_scalar_walk at = {shape, .size = contents.size};
    for (uint64_t i = 0; twin_scalar_next(&at); i++) {
        convert_value(node, &array, i, at.type, (char *)contents.bytes + at.offset);
    }
    return contents;
}

/* A buffer that twin_launch_store() wrote holds whatever its application had, files included. */
static bool is_stored_buffer(const twin_node *node, const char *path)
{
    const char *parameter = node->parent->key;
    const twin_node *root = node;
    while (root->parent) {
        root = root->parent;
    }
    return json_object_get(root->json, "format") &&
           twin_path_has_suffix(path, twin_arena_format(node->arena, ".%s.bin", parameter));
}

static twin_contents read_file(const twin_node *node, const twin_layout *element)
{
    const twin_source_file file = twin_node_file(node, memory_allowance());
    const twin_contents bytes = {(void *)file.text, file.length, true};
    if (twin_node_flag(TWIN_KEY(node->parent, "raw")) || is_stored_buffer(node, file.name)) {
        return bytes;
    }
    if (twin_npy_has_magic(file.text, file.length)) {
        return read_npy(node, &file, element);
    }
    const char *format = twin_sniff_format(&file, element->kind <= TWIN_LAYOUT_VECTOR &&
                                                      twin_scalars[element->scalar].is_float);
    if (format) {
        twin_node_refuse(node,
                         "%s is %s, and not raw data: load its values and write them with "
                         "numpy.save(), or add \"raw\": true if the kernel is to get these very "
                         "bytes",
                         file.name, format);
    }
    return twin_path_has_extension(file.name, ".npy") ? read_npy(node, &file, element) : bytes;
}

const char *twin_contents_form(const twin_node *object)
{
    static const char *const forms[] = {TWIN_CONTENTS_FORMS};
    const char *found = "";
    for (size_t i = 0; i < TWIN_COUNT(forms); i++) {
        const bool is_there = json_object_get(object->json, forms[i]);
        if (is_there && *found) {
            twin_node_refuse(object, "\"%s\" and \"%s\" both give the contents; keep one", found,
                             forms[i]);
        }
        found = is_there ? forms[i] : found;
    }
    return found;
}

static twin_contents read_given(const twin_node *form, const twin_layout *element)
{
    if (strcmp(form->key, "values") == 0) {
        return read_values(form, element);
    }
    return strcmp(form->key, "file") == 0 ? read_file(form, element) : read_hexadecimal(form);
}

static void generate(const twin_node *form, const column *to)
{
    if (strcmp(form->key, "fill") == 0) {
        repeat_value(form, to);
    } else if (strcmp(form->key, "fields") == 0) {
        write_columns(form, to);
    } else if (form->json) {
        write_series(form, to);
    }
}

twin_contents twin_contents_read(const twin_node *object, const twin_layout *element,
                                 const char *name, uint64_t usual_count)
{
    const twin_node *form = TWIN_KEY(object, twin_contents_form(object));
    const twin_node *count_node = TWIN_KEY(object, "count");
    uint64_t count = count_node->json ? twin_node_size(count_node, 1) : usual_count;
    if (strcmp(form->key, "values") != 0 && strcmp(form->key, "file") != 0 &&
        strcmp(form->key, "bytes") != 0) {
        if (count == 0) {
            twin_node_refuse(object, "\"count\" is missing");
        }
        twin_contents contents = allocate(object, element, count);
        generate(form, &(column){name, element, contents.bytes, element->size, count});
        return contents;
    }
    twin_contents contents = read_given(form, element);
    if (contents.size == 0) {
        twin_node_refuse(form, "it is empty");
    }
    if (contents.size % element->size && !twin_layout_is_record(element)) {
        twin_node_refuse(form, "%" PRIu64 " bytes do not make whole elements: %s takes %" PRIu64,
                         contents.size, element->name, element->size);
    }
    if (count_node->json && contents.size % element->size == 0 &&
        contents.size / element->size != count) {
        twin_node_refuse(object, "\"count\" is %" PRIu64 ", but \"%s\" holds %" PRIu64, count,
                         form->key, contents.size / element->size);
    }
    return contents;
}
