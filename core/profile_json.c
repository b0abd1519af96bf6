/* Device profiles as JSON files. One table describes the fields, for reading and for writing. */
#include "core/profile_json.h"

#include "core/codec.h"
#include "core/file.h"

#include <stdio.h>
#include <string.h>

enum {
    PROFILE_FORMAT = 1,
    MAX_FILE_BYTES = 1 << 20
};

extern const twin_embedded_file twin_profile_files[];

/* A field's codec is given an absent node only when that is to be written. */
typedef struct field {
    const char *key;
    size_t offset, size;
    void (*code)(twin_node *node, const struct field *f, void *member); /* see core/codec.h */
    uint64_t least, most;                                               /* of a number */
} field;

static void store_text(const twin_node *node, const field *f, const char *text, void *member)
{
    if (strlen(text) >= f->size) {
        twin_node_refuse(node, "it is longer than %zu bytes", f->size - 1);
    }
    strncpy(member, text, f->size);
}

static void code_text(twin_node *node, const field *f, void *member)
{
    const char *text = twin_arena_format(node->arena, "%s", (const char *)member);
    twin_codec_text(node, &text);
    store_text(node, f, text, member);
}

static void code_flag(twin_node *node, const field *f, void *member)
{
    (void)f;
    if (!node->json) {
        twin_codec_put(node, json_boolean(*(bool *)member));
    }
    *(bool *)member = twin_node_flag(node);
}

static void code_type(twin_node *node, const field *f, void *member)
{
    static const char *const names[] = {"cpu", "gpu", "accelerator"};
    (void)f;
    TWIN_CODEC_CHOICE(node, *(twin_device_type *)member, names);
}

static void code_u32(twin_node *node, const field *f, void *member)
{
    TWIN_CODEC_BETWEEN(node, *(uint32_t *)member, f->least, f->most);
}

/* One number, or a list of them. */
static void code_u64(twin_node *node, const field *f, void *member)
{
    uint64_t *numbers = member;
    const size_t count = f->size / sizeof *numbers;
    if (count > 1 && !node->json) {
        twin_codec_put(node, json_array());
    } else if (count > 1 && json_array_size(node->json) != count) {
        twin_node_refuse(node, "expected a list of %zu numbers", count);
    }
    for (size_t i = 0; i < count; i++) {
        TWIN_CODEC_BETWEEN(count > 1 ? TWIN_ITEM(node, i) : node, numbers[i], f->least, f->most);
    }
}

/* A list of names, which the profile keeps separated by spaces. */
static void code_words(twin_node *node, const field *f, void *member)
{
    if (!node->json) {
        twin_codec_put(node, json_array());
        for (char *rest = member, *word; (word = strtok_r(rest, " ", &rest));) {
            twin_codec_put(TWIN_ITEM(node, 0), twin_json_text(word));
        }
        return;
    }
    store_text(node, f, "", member);
    for (size_t i = 0; i < twin_node_length(node, "a list of names"); i++) {
        const twin_node *item = TWIN_ITEM(node, i);
        if (!twin_is_identifier(twin_node_string(item, ""))) {
            twin_node_refuse_type(item, "a macro's name");
        }
        store_text(node, f,
                   twin_arena_format(node->arena, "%s%s%s", (char *)member, i ? " " : "",
                                     twin_node_string(item, "")),
                   member);
    }
}

/* An object of strings, which the profile keeps as lines of NAME=VALUE. */
static void code_macros(twin_node *node, const field *f, void *member)
{
    twin_codec_object(node, NULL, 0);
    if (node->document->is_being_written) {
        for (char *rest = member, *line; (line = strtok_r(rest, "\n", &rest));) {
            const char *name = strsep(&line, "=");
            twin_codec_put(TWIN_KEY(node, name), twin_json_text(line ? line : "1"));
        }
        return;
    }
    store_text(node, f, "", member);
    for (void *at = json_object_iter(node->json); at; at = json_object_iter_next(node->json, at)) {
        const twin_node *macro = TWIN_KEY(node, json_object_iter_key(at));
        const char *body = twin_node_string(macro, "");
        if (!twin_is_identifier(macro->key) || strpbrk(body, "\r\n")) {
            twin_node_refuse(macro, "expected a macro's name with a string of one line");
        }
        store_text(node, f,
                   twin_arena_format(node->arena, "%s%s=%s\n", (char *)member, macro->key, body),
                   member);
    }
}

#define MEMBER(name) #name, offsetof(twin_profile, name), sizeof(((twin_profile *)0)->name)

static const field fields[] = {
    {MEMBER(name), code_text, 0, 0},
    {MEMBER(vendor), code_text, 0, 0},
    {MEMBER(version), code_text, 0, 0},
    {MEMBER(driver_version), code_text, 0, 0},
    {MEMBER(platform), code_text, 0, 0},
    {MEMBER(platform_vendor), code_text, 0, 0},
    {MEMBER(vendor_id), code_u32, 0, UINT32_MAX},
    {MEMBER(type), code_type, 0, 0},
    {MEMBER(embedded), code_flag, 0, 0},
    {MEMBER(address_bits), code_u32, 32, 64},
    {MEMBER(opencl_version), code_u32, 100, 990},
    {MEMBER(c_version), code_u32, 100, 990},
    {MEMBER(sub_group_size), code_u32, 0, 128},
    {MEMBER(images), code_flag, 0, 0},
    {MEMBER(extensions), code_words, 0, 0},
    {MEMBER(features), code_words, 0, 0},
    {MEMBER(macros), code_macros, 0, 0},
    {MEMBER(float_subnormals), code_flag, 0, 0},
    {MEMBER(fused_multiply_add), code_flag, 0, 0},
    {MEMBER(exact_divide_sqrt), code_flag, 0, 0},
    {MEMBER(flushes_halves), code_flag, 0, 0},
    {MEMBER(truncates_halves), code_flag, 0, 0},
    {MEMBER(compute_units), code_u32, 1, UINT32_MAX},
    {MEMBER(preferred_vector_bytes), code_u32, 0, UINT32_MAX},
    {MEMBER(base_align_bytes), code_u32, 1, 1 << 20},
    {MEMBER(non_uniform_groups), code_flag, 0, 0},
    {MEMBER(max_group_size), code_u64, 1, INT64_MAX},
    {MEMBER(max_group_dims), code_u64, 1, INT64_MAX},
    {MEMBER(local_bytes), code_u64, 0, INT64_MAX},
    {MEMBER(constant_bytes), code_u64, 0, INT64_MAX},
    {MEMBER(global_bytes), code_u64, 1, INT64_MAX},
    {MEMBER(max_alloc_bytes), code_u64, 1, INT64_MAX},
    {MEMBER(parameter_bytes), code_u64, 1, INT64_MAX},
    {MEMBER(max_image2d), code_u64, 0, INT64_MAX},
    {MEMBER(max_image3d), code_u64, 0, INT64_MAX},
    {MEMBER(max_image_layers), code_u64, 0, INT64_MAX},
    {MEMBER(max_image_buffer), code_u64, 0, INT64_MAX},
};

static void code_profile(twin_node *root, void *record)
{
    const twin_profile *profile = record;
    const char *keys[TWIN_COUNT(fields) + 1] = {"format"};
    if (!root->json) {
        twin_codec_put(root, json_pack("{s:i}", "format", PROFILE_FORMAT));
    }
    twin_node_check_format(root, "profile", PROFILE_FORMAT);
    for (const field *f = fields; f < fields + TWIN_COUNT(fields); f++) {
        twin_node *node = TWIN_KEY(root, f->key);
        keys[f - fields + 1] = f->key;
        if (twin_codec_has(node, true)) {
            f->code(node, f, (char *)record + f->offset);
        }
    }
    twin_node_check_keys(root, "field", keys, TWIN_COUNT(keys));
    if (!root->document->is_being_written && profile->address_bits != 32 &&
        profile->address_bits != 64) {
        twin_node_refuse(root, "\"address_bits\" must be 32 or 64");
    }
}

twin_status twin_profile_to_json(const twin_profile *profile, twin_text *out)
{
    twin_profile copy = *profile;
    return twin_codec_write(out, code_profile, &copy);
}

twin_status twin_profile_from_json(twin_profile *profile, const char *name, const char *text,
                                   size_t length)
{
    twin_profile changed = *profile;
    const twin_status status =
        twin_codec_read((twin_source_file){name, text, length}, code_profile, &changed);
    if (status == TWIN_OK) {
        *profile = changed;
    }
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
