/* Loading a case: everything in it that does not depend on the kernel's signature. */
#include "core/file.h"
#include "core/option.h"
#include "core/range.h"
#include "diffcheck/case/node.h"
#include "diffcheck/policy/suppress.h"

#include <stdlib.h>
#include <string.h>

static void check_format(const twin_node *root)
{
    twin_node node = twin_node_get(root, "format");
    if (node.json && twin_node_size(&node, 1) > TWIN_CASE_FORMAT) {
        twin_node_refuse(&node, "this case needs a newer cltwin: this one reads format %d",
                         TWIN_CASE_FORMAT);
    }
}

/* `dims` is 0 for the list that decides it. */
static uint32_t read_sizes(const twin_node *list, uint32_t dims, uint64_t least, uint64_t out[3])
{
    if (!list->json) {
        return 0;
    }
    if (!json_is_array(list->json)) {
        twin_node_refuse_type(list, "a list of 1 to 3 numbers");
    }
    size_t count = json_array_size(list->json);
    if (count < 1 || count > 3) {
        twin_node_refuse(list, "a range has 1 to 3 dimensions, not %zu", count);
    }
    if (dims && count != dims) {
        twin_node_refuse(list, "its number of dimensions is %zu, and that of \"global\" is %u",
                         count, dims);
    }
    for (size_t i = 0; i < count; i++) {
        twin_node item = twin_node_item(list, i);
        out[i] = twin_node_size(&item, least);
    }
    return (uint32_t)count;
}

static twin_range read_range(const twin_node *root)
{
    twin_range range = {0};
    twin_node global = twin_node_require(root, "global");
    twin_node local = twin_node_get(root, "local");
    twin_node offset = twin_node_get(root, "offset");
    range.dims = read_sizes(&global, 0, 1, range.global);
    read_sizes(&local, range.dims, 1, range.local);
    read_sizes(&offset, range.dims, 0, range.offset);
    twin_range_normalize(&range);
    return range;
}

static twin_status write_folder(void *base, const char *folder, twin_text *out)
{
    twin_arena arena = {0};
    const char *path = twin_path_join(&arena, base, folder);
    twin_option_write(out, path ? path : "");
    twin_arena_release(&arena);
    return path ? TWIN_OK : twin_fail_memory();
}

/* The options, with each -I taken as relative to `folder`. */
static const char *rebase_includes(twin_arena *arena, const char *options, char *folder)
{
    twin_text text = {0};
    twin_status status = twin_option_rewrite_folders(&text, options, write_folder, folder);
    const char *rebased = twin_text_keep(&text, arena);
    twin_arena_require(arena, status);
    return rebased;
}

/* A bundled source has no folder for its headers to be found in. */
static void offer_headers(const twin_reader *reader, twin_source_unit *unit)
{
    twin_source_file *headers = NULL;
    for (const twin_embedded_file *each = reader->files; each && each->name; each++) {
        const char *quoted = twin_arena_format(reader->arena, "#include \"%s\"", each->name);
        bool included = false;
        for (size_t i = 0; i < unit->file_count; i++) {
            included |= strstr(unit->files[i].text, quoted) != NULL;
        }
        if (included) {
            twin_source_file header = {each->name, each->text, each->length};
            TWIN_PUSH(reader->arena, headers, unit->header_count, header);
        }
    }
    unit->headers = headers;
}

static void read_unit(const twin_node *root, twin_source_unit *unit)
{
    twin_arena *arena = root->reader->arena;
    twin_node names = twin_node_require(root, "source");
    twin_node options = twin_node_get(root, "options");
    unit->options = rebase_includes(arena, options.json ? twin_node_string(&options) : "",
                                    twin_path_folder(arena, root->reader->path));
    unit->file_count = json_is_array(names.json) ? json_array_size(names.json) : 1;
    if (unit->file_count == 0) {
        twin_node_refuse(&names, "the list is empty");
    }
    twin_source_file *files = TWIN_NEW_ARRAY(arena, twin_source_file, unit->file_count);
    for (size_t i = 0; i < unit->file_count; i++) {
        twin_node name = json_is_array(names.json) ? twin_node_item(&names, i) : names;
        files[i] = twin_node_file(&name, TWIN_MAX_TEXT_BYTES);
    }
    unit->files = files;
    offer_headers(root->reader, unit);
}

static twin_source read_source(const twin_node *root)
{
    static const char *const keys[] = {"source", "options"};
    twin_node linked = twin_node_get(root, "link");
    if (linked.json && !json_is_array(linked.json)) {
        twin_node_refuse_type(&linked, "a list such as [{\"source\": \"library.cl\"}]");
    }
    size_t count = 1 + json_array_size(linked.json);
    twin_source_unit *units = TWIN_NEW_ARRAY(root->reader->arena, twin_source_unit, count);
    read_unit(root, &units[0]);
    for (size_t i = 1; i < count; i++) {
        twin_node item = twin_node_item(&linked, i - 1);
        twin_node_check_keys(&item, "key", keys, TWIN_COUNT(keys));
        read_unit(&item, &units[i]);
    }
    return (twin_source){units, count};
}

static twin_assumptions read_assumptions(const twin_node *root)
{
    static const char *const keys[] = {"lockstep", "sub_group_size", "address_bits"};
    twin_node node = twin_node_get(root, "assume");
    twin_assumptions assumed = {0};
    if (!node.json) {
        return assumed;
    }
    twin_node_check_keys(&node, "key", keys, TWIN_COUNT(keys));
    uint64_t values[TWIN_COUNT(keys)];
    for (size_t i = 0; i < TWIN_COUNT(keys); i++) {
        twin_node value = twin_node_get(&node, keys[i]);
        values[i] = value.json ? twin_node_size(&value, 1) : 0;
    }
    if (twin_assumptions_check(values[0], values[1], values[2], &assumed) != TWIN_OK) {
        twin_node_refuse(&node, "%s", twin_last_error());
    }
    return assumed;
}

static const char *read_suppressions(const twin_node *root)
{
    twin_node list = twin_node_get(root, "suppress");
    if (list.json && !json_is_array(list.json)) {
        twin_node_refuse_type(&list, "a list of rules, such as [\"data-race variable=flag\"]");
    }
    const char *rules = "";
    for (size_t i = 0; i < json_array_size(list.json); i++) {
        twin_node rule = twin_node_item(&list, i);
        if (twin_suppressions_check(twin_node_string(&rule)) != TWIN_OK) {
            twin_node_refuse(&rule, "%s", twin_last_error());
        }
        rules = twin_arena_format(root->reader->arena, "%s%s\n", rules, twin_node_string(&rule));
    }
    return rules;
}

static void read_case(twin_case *self, const twin_reader *reader)
{
    static const char *const keys[] = {"source", "options",     "kernel", "global",   "local",
                                       "offset", "args",        "seed",   "expect",   "tolerance",
                                       "format", "description", "assume", "suppress", "link"};
    twin_node root = {.json = self->root, .reader = reader};
    check_format(&root);
    twin_node_check_keys(&root, "key", keys, TWIN_COUNT(keys));
    twin_node kernel = twin_node_require(&root, "kernel");
    twin_node seed = twin_node_get(&root, "seed");
    twin_node tolerance = twin_node_get(&root, "tolerance");
    self->kernel = twin_node_string(&kernel);
    self->range = read_range(&root);
    self->seed = seed.json ? twin_node_size(&seed, 0) : TWIN_DEFAULT_SEED;
    self->tolerance = tolerance.json ? twin_node_tolerance(&tolerance) : (twin_tolerance){0};
    self->assumed = read_assumptions(&root);
    self->suppressions = read_suppressions(&root);
    self->source = read_source(&root);
}

static void fill_in(void *context)
{
    twin_case *self = context;
    const char *path = self->path, *name = twin_path_name(path);
    const char *dot = strrchr(name, '.');
    self->path = twin_arena_format(&self->arena, "%s", path);
    self->name = twin_arena_string(&self->arena, name, dot ? (size_t)(dot - name) : strlen(name));
    twin_reader reader = {.arena = &self->arena, .path = self->path, .files = self->files};
    twin_arena_require(&self->arena,
                       self->root ? TWIN_OK
                                  : twin_reader_parse(&reader, TWIN_MAX_TEXT_BYTES, &self->root));
    read_case(self, &reader);
}

twin_status twin_case_create(twin_case **out, json_t *root, const char *path,
                             const twin_embedded_file *files)
{
    *out = NULL;
    twin_case *self = calloc(1, sizeof *self);
    if (!self) {
        return twin_fail_memory();
    }
    *self = (twin_case){.path = path, .root = json_incref(root), .files = files};
    twin_status status = twin_arena_guard(&self->arena, fill_in, self);
    if (status != TWIN_OK) {
        twin_case_destroy(self);
        return status;
    }
    *out = self;
    return TWIN_OK;
}

twin_status twin_case_load(twin_case **out, const char *path, const twin_embedded_file *files)
{
    return twin_case_create(out, NULL, path, files);
}

const char **twin_case_data_files(const twin_case *self, twin_arena *arena, size_t *count)
{
    static const char *const sections[] = {"args", "expect"}, *const keys[] = {"file", "unset"};
    const char *folder = twin_path_folder(arena, self->path), **paths = NULL, *parameter;
    json_t *value;
    *count = 0;
    for (size_t i = 0; i < TWIN_COUNT(sections); i++) {
        json_object_foreach(json_object_get(self->root, sections[i]), parameter, value)
        {
            for (size_t j = 0; j < TWIN_COUNT(keys); j++) {
                const char *name = json_string_value(json_object_get(value, keys[j]));
                if (name) {
                    TWIN_PUSH(arena, paths, *count, twin_path_join(arena, folder, name));
                }
            }
        }
    }
    return paths;
}

void twin_case_destroy(twin_case *self)
{
    if (self) {
        json_decref(self->root);
        twin_arena_release(&self->arena);
        free(self);
    }
}
