/* Device profiles as JSON files. One table describes the fields, for reading and for writing. */
#include "core/profile_json.h"

#include "core/embed.h"
#include "core/file.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROFILE_FORMAT = 1,
    MAX_FILE_BYTES = 1 << 20
};

extern const twin_embedded_file twin_profile_files[];

typedef enum field_kind {
    FIELD_TEXT,
    FIELD_FLAG,
    FIELD_TYPE,
    FIELD_U32,
    FIELD_U64,    /* one number, or an array of them */
    FIELD_WORDS,  /* an array of names; kept separated by spaces */
    FIELD_MACROS, /* an object of strings; kept as lines of NAME=VALUE */
} field_kind;

typedef struct field {
    const char *key;
    size_t offset, size;
    field_kind kind;
    uint64_t least, most; /* of a number */
} field;

#define MEMBER(name) #name, offsetof(twin_profile, name), sizeof(((twin_profile *)0)->name)

static const field fields[] = {
    {MEMBER(name), FIELD_TEXT, 0, 0},
    {MEMBER(vendor), FIELD_TEXT, 0, 0},
    {MEMBER(version), FIELD_TEXT, 0, 0},
    {MEMBER(driver_version), FIELD_TEXT, 0, 0},
    {MEMBER(platform), FIELD_TEXT, 0, 0},
    {MEMBER(platform_vendor), FIELD_TEXT, 0, 0},
    {MEMBER(vendor_id), FIELD_U32, 0, UINT32_MAX},
    {MEMBER(type), FIELD_TYPE, 0, 0},
    {MEMBER(embedded), FIELD_FLAG, 0, 0},
    {MEMBER(address_bits), FIELD_U32, 32, 64},
    {MEMBER(opencl_version), FIELD_U32, 100, 990},
    {MEMBER(c_version), FIELD_U32, 100, 990},
    {MEMBER(sub_group_size), FIELD_U32, 0, 128},
    {MEMBER(images), FIELD_FLAG, 0, 0},
    {MEMBER(extensions), FIELD_WORDS, 0, 0},
    {MEMBER(features), FIELD_WORDS, 0, 0},
    {MEMBER(macros), FIELD_MACROS, 0, 0},
    {MEMBER(float_subnormals), FIELD_FLAG, 0, 0},
    {MEMBER(fused_multiply_add), FIELD_FLAG, 0, 0},
    {MEMBER(exact_divide_sqrt), FIELD_FLAG, 0, 0},
    {MEMBER(flushes_halves), FIELD_FLAG, 0, 0},
    {MEMBER(truncates_halves), FIELD_FLAG, 0, 0},
    {MEMBER(compute_units), FIELD_U32, 1, UINT32_MAX},
    {MEMBER(preferred_vector_bytes), FIELD_U32, 0, UINT32_MAX},
    {MEMBER(base_align_bytes), FIELD_U32, 1, 1 << 20},
    {MEMBER(non_uniform_groups), FIELD_FLAG, 0, 0},
    {MEMBER(max_group_size), FIELD_U64, 1, INT64_MAX},
    {MEMBER(max_group_dims), FIELD_U64, 1, INT64_MAX},
    {MEMBER(local_bytes), FIELD_U64, 0, INT64_MAX},
    {MEMBER(constant_bytes), FIELD_U64, 0, INT64_MAX},
    {MEMBER(global_bytes), FIELD_U64, 1, INT64_MAX},
    {MEMBER(max_alloc_bytes), FIELD_U64, 1, INT64_MAX},
    {MEMBER(parameter_bytes), FIELD_U64, 1, INT64_MAX},
    {MEMBER(max_image2d), FIELD_U64, 0, INT64_MAX},
    {MEMBER(max_image3d), FIELD_U64, 0, INT64_MAX},
    {MEMBER(max_image_layers), FIELD_U64, 0, INT64_MAX},
    {MEMBER(max_image_buffer), FIELD_U64, 0, INT64_MAX},
};

static const char *const type_names[] = {
    [TWIN_DEVICE_CPU] = "cpu",
    [TWIN_DEVICE_GPU] = "gpu",
    [TWIN_DEVICE_ACCELERATOR] = "accelerator",
};

/* Writing. Jansson's containers take NULL for a failed allocation, and then fail themselves. */

static json_t *kept_if(bool ok, json_t *value)
{
    if (!ok) {
        json_decref(value);
        return NULL;
    }
    return value;
}

static json_t *number_to_json(uint64_t number)
{
    return json_integer(number > INT64_MAX ? INT64_MAX : (json_int_t)number);
}

static json_t *numbers_to_json(const uint64_t *numbers, size_t count)
{
    if (count == 1) {
        return number_to_json(numbers[0]);
    }
    json_t *array = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = json_array_append_new(array, number_to_json(numbers[i])) == 0;
    }
    return kept_if(ok, array);
}

static json_t *words_to_json(const char *list)
{
    json_t *array = json_array();
    bool ok = true;
    for (list += strspn(list, " "); ok && *list; list += strspn(list, " ")) {
        size_t length = strcspn(list, " ");
        ok = json_array_append_new(array, json_stringn(list, length)) == 0;
        list += length;
    }
    return kept_if(ok, array);
}

static json_t *macros_to_json(const char *lines)
{
    json_t *object = json_object();
    bool ok = true;
    for (lines += strspn(lines, "\n"); ok && *lines; lines += strspn(lines, "\n")) {
        size_t length = strcspn(lines, "\n");
        size_t name = strcspn(lines, "=\n");
        json_t *value =
            name < length ? json_stringn(lines + name + 1, length - name - 1) : json_string("1");
        ok = json_object_setn_new(object, lines, name, value) == 0;
        lines += length;
    }
    return kept_if(ok, object);
}

static json_t *field_to_json(const field *f, const void *member)
{
    switch (f->kind) {
    case FIELD_TEXT:
        return json_string(member);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)member);
    case FIELD_TYPE:
        return json_string(type_names[*(const twin_device_type *)member]);
    case FIELD_U32:
        return number_to_json(*(const uint32_t *)member);
    case FIELD_U64:
        return numbers_to_json(member, f->size / sizeof(uint64_t));
    case FIELD_WORDS:
        return words_to_json(member);
    case FIELD_MACROS:
        return macros_to_json(member);
    }
    return NULL;
}

twin_status twin_profile_to_json(const twin_profile *profile, twin_text *out)
{
    json_t *root = json_pack("{si}", "format", PROFILE_FORMAT);
    for (const field *f = fields; f < fields + TWIN_COUNT(fields); f++) {
        json_t *value = field_to_json(f, (const char *)profile + f->offset);
        if (json_object_set_new(root, f->key, value) != 0) {
            json_decref(root);
            return twin_fail(TWIN_ERR_ARGUMENT, "the profile's \"%s\" is not UTF-8", f->key);
        }
    }
    char *text = json_dumps(root, JSON_INDENT(2));
    json_decref(root);
    if (!text) {
        return twin_fail_memory();
    }
    twin_text_format(out, "%s\n", text);
    free(text);
    return twin_text_status(out);
}

/* Reading. Each message continues one that names the file and the key. */

static twin_status store_text(const field *f, const char *text, char *member)
{
    size_t length = strlen(text);
    if (length >= f->size) {
        return twin_fail(TWIN_ERR_ARGUMENT, "is longer than %zu bytes", f->size - 1);
    }
    memset(member, 0, f->size);
    memcpy(member, text, length + 1);
    return TWIN_OK;
}

static twin_status read_type(const json_t *value, twin_device_type *member)
{
    for (size_t i = 0; json_is_string(value) && i < TWIN_COUNT(type_names); i++) {
        if (strcmp(json_string_value(value), type_names[i]) == 0) {
            *member = (twin_device_type)i;
            return TWIN_OK;
        }
    }
    return twin_fail(TWIN_ERR_ARGUMENT, "must be \"cpu\", \"gpu\" or \"accelerator\"");
}

static twin_status read_number(const field *f, const json_t *value, uint64_t *out)
{
    *out = (uint64_t)json_integer_value(value);
    if (!json_is_integer(value) || *out < f->least || *out > f->most) {
        return twin_fail(TWIN_ERR_ARGUMENT, "takes whole numbers from %" PRIu64 " to %" PRIu64,
                         f->least, f->most);
    }
    return TWIN_OK;
}

static twin_status read_numbers(const field *f, const json_t *value, uint64_t *member)
{
    size_t count = f->size / sizeof *member;
    if (count == 1) {
        return read_number(f, value, member);
    }
    if (json_array_size(value) != count) {
        return twin_fail(TWIN_ERR_ARGUMENT, "must be an array of %zu numbers", count);
    }
    twin_status status = TWIN_OK;
    for (size_t i = 0; status == TWIN_OK && i < count; i++) {
        status = read_number(f, json_array_get(value, i), &member[i]);
    }
    return status;
}

static twin_status join_words(const json_t *value, twin_text *list)
{
    if (!json_is_array(value)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "must be an array of names");
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *word = json_string_value(json_array_get(value, i));
        if (!word || !twin_is_identifier(word)) {
            return twin_fail(TWIN_ERR_ARGUMENT, "has no macro's name at index %zu", i);
        }
        twin_text_format(list, "%s%s", i ? " " : "", word);
    }
    return twin_text_status(list);
}

static twin_status join_macros(json_t *value, twin_text *lines)
{
    if (!json_is_object(value)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "must be an object, such as {\"NAME\": \"1\"}");
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const char *name = json_object_iter_key(at);
        const char *body = json_string_value(json_object_iter_value(at));
        if (!twin_is_identifier(name) || !body || strpbrk(body, "\r\n")) {
            return twin_fail(TWIN_ERR_ARGUMENT,
                             "has \"%s\", which must be a macro's name with a string of one line",
                             name);
        }
        twin_text_format(lines, "%s=%s\n", name, body);
    }
    return twin_text_status(lines);
}

static twin_status read_list(const field *f, json_t *value, char *member)
{
    twin_text list = {0};
    twin_status status =
        f->kind == FIELD_WORDS ? join_words(value, &list) : join_macros(value, &list);
    if (status == TWIN_OK) {
        status = store_text(f, twin_text_string(&list), member);
    }
    twin_text_release(&list);
    return status;
}

static twin_status read_field(const field *f, json_t *value, void *member)
{
    switch (f->kind) {
    case FIELD_TEXT:
        if (!json_is_string(value)) {
            return twin_fail(TWIN_ERR_ARGUMENT, "must be a string");
        }
        return store_text(f, json_string_value(value), member);
    case FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        return json_is_boolean(value) ? TWIN_OK
                                      : twin_fail(TWIN_ERR_ARGUMENT, "must be true or false");
    case FIELD_TYPE:
        return read_type(value, member);
    case FIELD_U32: {
        uint64_t number;
        twin_status status = read_number(f, value, &number);
        *(uint32_t *)member = (uint32_t)number;
        return status;
    }
    case FIELD_U64:
        return read_numbers(f, value, member);
    case FIELD_WORDS:
    case FIELD_MACROS:
        return read_list(f, value, member);
    }
    return twin_fail(TWIN_ERR_INTERNAL, "is of no known kind");
}

static twin_status read_key(twin_profile *profile, const char *key, json_t *value)
{
    for (const field *f = fields; f < fields + TWIN_COUNT(fields); f++) {
        if (strcmp(f->key, key) == 0) {
            return read_field(f, value, (char *)profile + f->offset);
        }
    }
    return twin_fail(TWIN_ERR_ARGUMENT, "is not a field of a profile");
}

static twin_status read_profile(twin_profile *profile, const char *name, json_t *root)
{
    if (!json_is_object(root)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s: a profile is a JSON object", name);
    }
    const json_t *format = json_object_get(root, "format");
    if (format && json_integer_value(format) != PROFILE_FORMAT) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s: this cltwin reads profiles of \"format\" %d only",
                         name, PROFILE_FORMAT);
    }
    json_object_del(root, "format");
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        const char *key = json_object_iter_key(at);
        twin_status status = read_key(profile, key, json_object_iter_value(at));
        if (status != TWIN_OK) {
            return twin_fail(status, "%s: \"%s\" %s", name, key, twin_last_error());
        }
    }
    if (profile->address_bits != 32 && profile->address_bits != 64) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s: \"address_bits\" must be 32 or 64", name);
    }
    return TWIN_OK;
}

twin_status twin_profile_from_json(twin_profile *profile, const char *name, const char *text,
                                   size_t length)
{
    if (twin_require_utf8(name, &text, &length) != TWIN_OK) {
        return TWIN_ERR_ARGUMENT;
    }
    json_error_t error;
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    if (!root) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s:%d:%d: %s", name, error.line, error.column,
                         error.text);
    }
    twin_profile changed = *profile;
    twin_status status = read_profile(&changed, name, root);
    if (status == TWIN_OK) {
        *profile = changed;
    }
    json_decref(root);
    return status;
}

bool twin_profile_bundled(size_t index, char name[TWIN_PROFILE_NAME_BYTES])
{
    for (size_t i = 0; twin_profile_files[i].name; i++) {
        if (i == index) {
            const char *file = twin_profile_files[i].name;
            snprintf(name, TWIN_PROFILE_NAME_BYTES, "%.*s", (int)strcspn(file, "."), file);
            return true;
        }
    }
    return false;
}

twin_status twin_profile_load(twin_profile *profile, const char *name_or_path)
{
    twin_text known = {0};
    char name[TWIN_PROFILE_NAME_BYTES];
    for (size_t i = 0; twin_profile_bundled(i, name); i++) {
        if (strcmp(name, name_or_path) == 0) {
            const twin_embedded_file *file = &twin_profile_files[i];
            twin_text_release(&known);
            return twin_profile_from_json(profile, name, file->text, file->length);
        }
        twin_text_format(&known, "%s%s", i ? ", " : "", name);
    }
    twin_text file = {0};
    twin_status status = twin_file_read(&file, name_or_path, MAX_FILE_BYTES);
    if (status == TWIN_OK) {
        status =
            twin_profile_from_json(profile, name_or_path, twin_text_string(&file), file.length);
    } else {
        twin_error_set("%s (the bundled profiles are %s)", twin_last_error(),
                       twin_text_string(&known));
    }
    twin_text_release(&file);
    twin_text_release(&known);
    return status;
}
