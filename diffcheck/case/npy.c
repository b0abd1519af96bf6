/* Reading and writing .npy files, as numpy.lib.format describes them. */
#include "diffcheck/case/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";

enum {
    MAGIC_BYTES = sizeof magic - 1,
    LENGTH_AT = MAGIC_BYTES + 2,
    HEADER_ALIGN = 64
};

static char type_letter(twin_scalar type)
{
    if (type == TWIN_SCALAR_BOOL) {
        return 'b';
    }
    if (twin_scalars[type].is_float) {
        return 'f';
    }
    return twin_scalars[type].is_signed ? 'i' : 'u';
}

/* The header is a Python dict. Gives the text of a key's value, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

/* descr: quote [byte-order] letter size quote */
static twin_status parse_type(twin_npy *array, const char *text)
{
    if (*text != '\'' && *text != '"') {
        return twin_fail(TWIN_ERR_ARGUMENT, "its dtype is not a plain numeric one; save records "
                                            "with tofile(), under another extension");
    }
    const char *name = text + 1;
    const char *letter = name + strspn(name, "<>|=");
    array->big_endian = *name == '>';
    array->is_complex = *letter == 'c';
    unsigned long size = *letter ? strtoul(letter + 1, NULL, 10) / (array->is_complex ? 2 : 1) : 0;
    for (twin_scalar type = 0; type < TWIN_SCALAR_COUNT; type++) {
        if (twin_scalars[type].size == size &&
            type_letter(type) == (array->is_complex ? 'f' : *letter)) {
            array->type = type;
            return TWIN_OK;
        }
    }
    return twin_fail(TWIN_ERR_ARGUMENT, "its dtype '%.*s' has no counterpart in OpenCL C",
                     (int)strcspn(name, "'\""), name);
}

/* shape: '(' {number ['L'] ','} ')' */
static bool parse_axes(twin_npy *array, const char *text)
{
    if (*text != '(') {
        return false;
    }
    array->count = array->is_complex ? 2 : 1;
    text += 1 + strspn(text + 1, " ");
    while (isdigit((unsigned char)*text) && array->axis_count < TWIN_NPY_MAX_AXES) {
        char *end;
        uint64_t length = strtoull(text, &end, 10);
        array->axes[array->axis_count++] = length;
        if (__builtin_mul_overflow(array->count, length, &array->count)) {
            return false;
        }
        text = end + strspn(end, "L, ");
    }
    return *text == ')';
}

static twin_status parse_header(twin_npy *array, const char *header)
{
    const char *order = value_of(header, "fortran_order");
    const char *type = value_of(header, "descr");
    array->fortran_order = *order == 'T';
    if (!*type || (*order != 'T' && *order != 'F')) {
        return twin_fail(TWIN_ERR_ARGUMENT, "its header lacks 'descr' or 'fortran_order'");
    }
    twin_status status = parse_type(array, type);
    if (status == TWIN_OK && !parse_axes(array, value_of(header, "shape"))) {
        return twin_fail(TWIN_ERR_ARGUMENT, "its header has no valid 'shape'");
    }
    return status;
}

bool twin_npy_has_magic(const void *bytes, size_t size)
{
    return size >= LENGTH_AT + sizeof(uint32_t) && memcmp(bytes, magic, MAGIC_BYTES) == 0;
}

twin_status twin_npy_parse(twin_npy *out, const void *bytes, size_t size)
{
    const unsigned char *file = bytes;
    *out = (twin_npy){0};
    if (!twin_npy_has_magic(bytes, size)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "it is not a NumPy file");
    }
    unsigned version = file[MAGIC_BYTES];
    if (version < 1 || version > 3) {
        return twin_fail(TWIN_ERR_ARGUMENT, "it has version %u; 1 to 3 can be read", version);
    }
    twin_scalar length_type = version == 1 ? TWIN_SCALAR_USHORT : TWIN_SCALAR_UINT;
    size_t start = LENGTH_AT + twin_scalars[length_type].size;
    size_t length = (size_t)twin_datum_load(length_type, file + LENGTH_AT).integer;
    if (length > size - start) {
        return twin_fail(TWIN_ERR_ARGUMENT, "it is cut short inside its header");
    }
    char *header = strndup((const char *)file + start, length);
    twin_status status = header ? parse_header(out, header) : twin_fail_memory();
    free(header);
    out->data = file + start + length;
    size_t held = (size - start - length) / twin_scalars[out->type].size;
    if (status == TWIN_OK && held < out->count) {
        return twin_fail(TWIN_ERR_ARGUMENT, "it is cut short: it holds %zu of %" PRIu64 " values",
                         held, out->count);
    }
    return status;
}

static uint64_t fortran_position(const twin_npy *array, uint64_t index)
{
    uint64_t parts = array->is_complex ? 2 : 1;
    uint64_t rest = index / parts;
    uint64_t position = 0;
    for (unsigned axis = array->axis_count; axis-- > 0;) {
        position = position * array->axes[axis] + rest % array->axes[axis];
        rest /= array->axes[axis];
    }
    return position * parts + index % parts;
}

void twin_npy_get(const twin_npy *array, uint64_t index, void *bytes)
{
    unsigned size = twin_scalars[array->type].size;
    uint64_t position = array->fortran_order ? fortran_position(array, index) : index;
    const unsigned char *value = array->data + position * size;
    for (unsigned i = 0; i < size; i++) {
        ((unsigned char *)bytes)[i] = value[array->big_endian ? size - 1 - i : i];
    }
}

void twin_npy_header(twin_text *out, twin_scalar type, const uint64_t *axes, unsigned axis_count)
{
    twin_text header = {0};
    unsigned size = twin_scalars[type].size;
    twin_text_format(&header, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                     size == 1 ? '|' : '<', type_letter(type), size);
    for (unsigned axis = 0; axis < axis_count; axis++) {
        twin_text_format(&header, "%" PRIu64 ",", axes[axis]);
    }
    twin_text_add(&header, ")}");
    size_t used = LENGTH_AT + sizeof(uint16_t) + header.length + 1;
    twin_text_format(&header, "%*s\n", (int)(-used % HEADER_ALIGN), "");

    const unsigned char version_and_length[] = {1, 0, (unsigned char)header.length,
                                                (unsigned char)(header.length >> 8)};
    twin_text_append(out, magic, MAGIC_BYTES);
    twin_text_append(out, version_and_length, sizeof version_and_length);
    twin_text_append(out, header.data, header.length);
    out->failed |= header.failed;
    twin_text_release(&header);
}
