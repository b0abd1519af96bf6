/* The JSON of a case, and its text. */
#include "diffcheck/case/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUMBERS_PER_LINE = 16
};

/* JSON has no infinity, and its readers lose the top of ulong. */
json_t *twin_json_number(twin_datum number, twin_scalar type)
{
    char text[TWIN_DATUM_TEXT_BYTES];
    twin_datum_format(&number, type, text);
    if (number.is_integer ? number.integer > INT64_MAX : !isfinite(number.real)) {
        return json_string(text);
    }
    return number.is_integer ? json_integer((json_int_t)number.integer)
                             : json_real(strtod(text, NULL));
}

json_t *twin_json_sizes(const uint64_t *sizes, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        list = twin_json_append(list, twin_json_whole(sizes[i]));
    }
    return list;
}

json_t *twin_json_hexadecimal(const void *bytes, uint64_t size)
{
    twin_text text = {0};
    for (uint64_t i = 0; i < size; i++) {
        twin_text_format(&text, "%02x", ((const unsigned char *)bytes)[i]);
    }
    json_t *string = text.failed ? NULL : json_string(twin_text_string(&text));
    twin_text_release(&text);
    return string;
}

twin_node twin_case_put_call(const twin_node *root, const char *kernel, const twin_range *range)
{
    static const uint64_t origin[3];
    twin_codec_put(TWIN_KEY(root, "kernel"), json_string(kernel));
    twin_codec_put(TWIN_KEY(root, "global"), twin_json_sizes(range->global, range->dims));
    if (range->local[0]) {
        twin_codec_put(TWIN_KEY(root, "local"), twin_json_sizes(range->local, range->dims));
    }
    if (memcmp(range->offset, origin, range->dims * sizeof *origin) != 0) {
        twin_codec_put(TWIN_KEY(root, "offset"), twin_json_sizes(range->offset, range->dims));
    }
    twin_node *args = TWIN_KEY(root, "args");
    twin_codec_put(args, json_object());
    return *args;
}

static void add_members(twin_text *out, json_t *object, const char *indent);

/* Jansson would write 0.1 with 17 digits, and read -0 back as 0. */
static void add_value(twin_text *out, json_t *value)
{
    if (json_is_real(value)) {
        char text[TWIN_DATUM_TEXT_BYTES];
        twin_datum_format(&(twin_datum){.real = json_real_value(value)}, TWIN_SCALAR_DOUBLE, text);
        twin_text_add(out, strcmp(text, "-0") == 0 ? "-0.0" : text);
    } else if (json_is_object(value)) {
        twin_text_add(out, "{");
        add_members(out, value, NULL);
        twin_text_add(out, "}");
    } else if (json_is_array(value)) {
        twin_text_add(out, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            twin_text_add(out, i == 0 ? "" : i % NUMBERS_PER_LINE ? ", " : ",\n      ");
            add_value(out, json_array_get(value, i));
        }
        twin_text_add(out, "]");
    } else {
        char *text = json_dumps(value, JSON_ENCODE_ANY);
        out->failed |= !text;
        twin_text_add(out, text ? text : "");
        free(text);
    }
}

/* With `indent` NULL, they share one line. Keys are the format's, or names in OpenCL C. */
static void add_members(twin_text *out, json_t *object, const char *indent)
{
    for (void *at = json_object_iter(object); at;) {
        const char *key = json_object_iter_key(at);
        twin_text_format(out, "%s\"%s\": ", indent ? indent : "", key);
        if (indent && strcmp(indent, "  ") == 0 && strcmp(key, "args") == 0) {
            twin_text_add(out, "{\n");
            add_members(out, json_object_iter_value(at), "    ");
            twin_text_add(out, "  }");
        } else {
            add_value(out, json_object_iter_value(at));
        }
        at = json_object_iter_next(object, at);
        twin_text_format(out, "%s%s", at ? "," : "", indent ? "\n" : at ? " " : "");
    }
}

const char *twin_case_text(twin_arena *arena, json_t *root)
{
    twin_text text = {0};
    twin_text_add(&text, "{\n");
    add_members(&text, root, "  ");
    twin_text_add(&text, "}\n");
    return twin_text_keep(&text, arena);
}
