/* Loading a case: everything in it that does not depend on the kernel's signature. */
#include "core/file.h"
#include "core/option.h"
#include "core/range.h"
#include "diffcheck/case/contents.h"
#include "diffcheck/policy/suppress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

twin_status twin_case_file_load(twin_arena *arena, const twin_embedded_file *files,
                                const char *path, uint64_t limit, twin_source_file *out)
{
    out->name = path;
    if (!files) {
        return twin_file_load(arena, path, limit, &out->text, &out->length);
    }
    const twin_embedded_file *file = twin_embedded_find(files, path);
    if (!file) {
        return twin_fail(TWIN_ERR_IO, "no file named %s is bundled", path);
    }
    *out = (twin_source_file){path, file->text, file->length};
    return TWIN_OK;
}

twin_source_file twin_node_file(const twin_node *node, uint64_t limit)
{
    const char *folder = twin_path_folder(node->arena, node->document->path);
    const char *path = twin_path_join(node->arena, folder, twin_node_string(node, ""));
    twin_source_file file = {0};
    if (twin_case_file_load(node->arena, node->document->files, path, limit, &file) != TWIN_OK) {
        twin_node_refuse(node, "%s", twin_last_error());
    }
    return file;
}

static double read_margin(const twin_node *node)
{
    const double value = twin_node_number(node).real;
    if (!isfinite(value) || value < 0) {
        twin_node_refuse_number(node, "is not a finite number of at least 0");
    }
    return value;
}

twin_tolerance twin_node_tolerance(const twin_node *node)
{
    TWIN_CHECK_KEYS(node, "relative", "absolute", "ulps");
    return (twin_tolerance){read_margin(TWIN_KEY(node, "relative")),
                            read_margin(TWIN_KEY(node, "absolute")),
                            twin_node_size(TWIN_KEY(node, "ulps"), 0)};
}

/* `dims` is 0 for the list that decides it. */
static uint32_t read_sizes(const twin_node *list, uint32_t dims, uint64_t least, uint64_t out[3])
{
    const size_t count = twin_node_length(list, "a list of 1 to 3 numbers");
    if (list->json && (count < 1 || count > 3)) {
        twin_node_refuse(list, "a range has 1 to 3 dimensions, not %zu", count);
    }
    if (list->json && dims && count != dims) {
        twin_node_refuse(list, "its number of dimensions is %zu, and that of \"global\" is %u",
                         count, dims);
    }
    for (size_t i = 0; i < count; i++) {
        out[i] = twin_node_size(TWIN_ITEM(list, i), least);
    }
    return (uint32_t)count;
}

static twin_range read_range(const twin_node *root)
{
    twin_range range = {0};
    range.dims = read_sizes(twin_node_require(TWIN_KEY(root, "global")), 0, 1, range.global);
    read_sizes(TWIN_KEY(root, "local"), range.dims, 1, range.local);
    read_sizes(TWIN_KEY(root, "offset"), range.dims, 0, range.offset);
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
static void offer_headers(const twin_node *root, twin_source_unit *unit)
{
    twin_source_file *headers = NULL;
    for (const twin_embedded_file *each = root->document->files; each && each->name; each++) {
        const char *quoted = twin_arena_format(root->arena, "#include \"%s\"", each->name);
        bool included = false;
        for (size_t i = 0; i < unit->file_count; i++) {
            included |= strstr(unit->files[i].text, quoted) != NULL;
        }
        if (included) {
            twin_source_file header = {each->name, each->text, each->length};
            TWIN_PUSH(root->arena, headers, unit->header_count, header);
        }
    }
    unit->headers = headers;
}

static void read_unit(const twin_node *root, twin_source_unit *unit)
{
    twin_arena *arena = root->arena;
    const twin_node *names = twin_node_require(TWIN_KEY(root, "source"));
    unit->options = rebase_includes(arena, twin_node_string(TWIN_KEY(root, "options"), ""),
                                    twin_path_folder(arena, root->document->path));
    unit->file_count = json_is_array(names->json) ? json_array_size(names->json) : 1;
    if (unit->file_count == 0) {
        twin_node_refuse(names, "the list is empty");
    }
    twin_source_file *files = TWIN_NEW_ARRAY(arena, twin_source_file, unit->file_count);
    for (size_t i = 0; i < unit->file_count; i++) {
        files[i] = twin_node_file(json_is_array(names->json) ? TWIN_ITEM(names, i) : names,
                                  TWIN_MAX_TEXT_BYTES);
    }
    unit->files = files;
    offer_headers(root, unit);
}

static twin_source read_source(const twin_node *root)
{
    const twin_node *linked = TWIN_KEY(root, "link");
    size_t count = 1 + twin_node_length(linked, "a list such as [{\"source\": \"library.cl\"}]");
    twin_source_unit *units = TWIN_NEW_ARRAY(root->arena, twin_source_unit, count);
    read_unit(root, &units[0]);
    for (size_t i = 1; i < count; i++) {
        const twin_node *item = TWIN_ITEM(linked, i - 1);
        TWIN_CHECK_KEYS(item, "source", "options");
        read_unit(item, &units[i]);
    }
    return (twin_source){units, count};
}

static twin_assumptions read_assumptions(const twin_node *node)
{
    twin_assumptions assumed = {0};
    TWIN_CHECK_KEYS(node, "lockstep", "sub_group_size", "address_bits");
    if (twin_assumptions_check(twin_node_size(TWIN_KEY(node, "lockstep"), 1),
                               twin_node_size(TWIN_KEY(node, "sub_group_size"), 1),
                               twin_node_size(TWIN_KEY(node, "address_bits"), 1),
                               &assumed) != TWIN_OK) {
        twin_node_refuse(node, "%s", twin_last_error());
    }
    return assumed;
}

static const char *read_suppressions(const twin_node *list)
{
    const size_t count =
        twin_node_length(list, "a list of rules, such as [\"data-race variable=flag\"]");
    const char *rules = "";
    for (size_t i = 0; i < count; i++) {
        const twin_node *rule = TWIN_ITEM(list, i);
        if (twin_suppressions_check(twin_node_string(rule, "")) != TWIN_OK) {
            twin_node_refuse(rule, "%s", twin_last_error());
        }
        rules = twin_arena_format(list->arena, "%s%s\n", rules, twin_node_string(rule, ""));
    }
    return rules;
}

static void read_case(twin_case *self, const twin_node *root)
{
    twin_node_check_format(root, "case", TWIN_CASE_FORMAT);
    TWIN_CHECK_KEYS(root, "source", "options", "kernel", "global", "local", "offset", "args",
                    "seed", "expect", "tolerance", "format", "description", "assume", "suppress",
                    "link");
    const twin_node *seed = TWIN_KEY(root, "seed");
    self->kernel = twin_node_string(twin_node_require(TWIN_KEY(root, "kernel")), "");
    self->range = read_range(root);
    self->seed = seed->json ? twin_node_size(seed, 0) : TWIN_DEFAULT_SEED;
    self->tolerance = twin_node_tolerance(TWIN_KEY(root, "tolerance"));
    self->assumed = read_assumptions(TWIN_KEY(root, "assume"));
    self->suppressions = read_suppressions(TWIN_KEY(root, "suppress"));
    self->source = read_source(root);
}

static void fill_in(void *context)
{
    twin_case *self = context;
    const char *path = self->path, *name = twin_path_name(path);
    const char *dot = strrchr(name, '.');
    self->path = twin_arena_format(&self->arena, "%s", path);
    self->name = twin_arena_string(&self->arena, name, dot ? (size_t)(dot - name) : strlen(name));
    if (!self->root) {
        twin_source_file file = {0};
        twin_arena_require(&self->arena, twin_case_file_load(&self->arena, self->files, self->path,
                                                             TWIN_MAX_TEXT_BYTES, &file));
        twin_arena_require(&self->arena, twin_json_parse(&self->root, file));
    }
    const twin_document document = {self->path, .files = self->files};
    read_case(self, &(twin_node){self->root, &self->arena, .document = &document});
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
