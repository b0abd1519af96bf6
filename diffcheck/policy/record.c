/* Trust records as files. */
#include "diffcheck/policy/record.h"

#include "core/file.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    FORMAT = 1,
    FILE_LIMIT = 1 << 20,
    FOLDER_BYTES = 4 << 20, /* of passes */
    KEY_DIGITS = sizeof(twin_cache_key) - 1
};

static const char passed_suffix[] = ".passed.json", wrong_suffix[] = ".wrong.json";

twin_status twin_trust_folder(twin_arena *arena, const char *named, const char **out)
{
    twin_cache cache;
    twin_status status = named ? TWIN_OK : twin_cache_open(&cache);
    if (status != TWIN_OK) {
        return status;
    }
    *out = named ? twin_arena_format(arena, "%s", named)
                 : twin_path_join(arena, cache.folder, "trust");
    return *out ? TWIN_OK : twin_fail_memory();
}

static twin_cache_path path_of(const char *folder, const twin_cache_key *key, const char *suffix)
{
    twin_cache_path path;
    snprintf(path.text, sizeof path.text, "%.*s/%s%s", PATH_MAX, folder, key->digits, suffix);
    return path;
}

/* Of an object that has no "seal" yet. All zero for want of memory. */
static twin_cache_key seal_of(const json_t *object)
{
    char *text = json_dumps(object, JSON_COMPACT | JSON_SORT_KEYS);
    twin_cache_key seal = text ? twin_cache_key_of(text, strlen(text)) : (twin_cache_key){0};
    free(text);
    return seal;
}

static bool unseal(json_t *object)
{
    const char *given = json_string_value(json_object_get(object, "seal"));
    twin_cache_key seal = {0};
    snprintf(seal.digits, sizeof seal.digits, "%s", given ? given : "none");
    json_object_del(object, "seal");
    return strcmp(seal.digits, seal_of(object).digits) == 0;
}

static bool text_keep(twin_arena *arena, const char **text)
{
    *text = twin_arena_format(arena, "%s", *text);
    return *text != NULL;
}

static bool keys_unpack(const json_t *list, twin_key_set *out)
{
    out->count = json_array_size(list);
    for (size_t i = 0; i < out->count && i < TWIN_MOST_KEYS; i++) {
        out->keys[i] = (uint32_t)json_integer_value(json_array_get(list, i));
    }
    return out->count <= TWIN_MOST_KEYS;
}

/* A record may lack these fields, and has then covered nothing. */
static bool coverage_unpack(json_t *object, twin_sampling *out)
{
    const char *ways = "";
    json_t *paths = NULL;
    json_int_t passes = 0, gap = 0;
    int differ = 0;
    if (json_unpack(object, "{s?s s?o s?I s?I s?b}", "branches", &ways, "paths", &paths,
                    "passes_at_coverage", &passes, "gap", &gap, "bits_differ", &differ) != 0) {
        return false;
    }
    for (size_t i = 0; i < TWIN_MOST_BRANCHES && ways[i]; i++) {
        out->coverage.ways[i] = (uint8_t)(ways[i] - '0');
    }
    out->passes_at_coverage = (uint64_t)passes;
    out->gap = (uint64_t)gap;
    out->bits_differ = differ;
    return keys_unpack(paths, &out->paths);
}

static bool unpack(twin_arena *arena, json_t *object, twin_trust_record *out)
{
    twin_sampling *sampling = &out->sampling;
    const char *key;
    json_t *shapes;
    json_int_t time, passes;
    int format, costly;
    if (!unseal(object) ||
        json_unpack(object, "{si ss ss ss ss ss ss s?s sI sI sb so sF sF}", "format", &format,
                    "version", &out->version, "key", &key, "kernel", &out->kernel, "source",
                    &out->source, "device", &out->device, "driver", &out->driver, "wrong",
                    &out->objection, "time", &time, "passes", &passes, "costly", &costly, "shapes",
                    &shapes, "check_seconds", &sampling->check_seconds, "twin_ratio",
                    &out->twin_ratio) != 0 ||
        format != FORMAT || strcmp(key, out->key.digits) != 0 ||
        !keys_unpack(shapes, &sampling->shapes) || !coverage_unpack(object, sampling)) {
        return false;
    }
    out->time = time;
    sampling->passes = (uint64_t)passes;
    sampling->is_costly = costly;
    return text_keep(arena, &out->version) && text_keep(arena, &out->kernel) &&
           text_keep(arena, &out->source) && text_keep(arena, &out->device) &&
           text_keep(arena, &out->driver) && (!out->objection || text_keep(arena, &out->objection));
}

/* A damaged record of a wrong result still overrules the passes, so the kernel is checked anew. */
bool twin_trust_record_load(twin_arena *arena, const char *folder, const twin_cache_key *key,
                            twin_trust_record *out)
{
    twin_cache_path path = path_of(folder, key, wrong_suffix);
    if (!twin_file_exists(path.text)) {
        path = path_of(folder, key, passed_suffix);
    }
    twin_text text = {0};
    json_t *object = twin_file_read(&text, path.text, FILE_LIMIT) == TWIN_OK
                         ? json_loadb(twin_text_string(&text), text.length, 0, NULL)
                         : NULL;
    twin_trust_record record = {.key = *key};
    out->is_newer = json_integer_value(json_object_get(object, "format")) > FORMAT;
    bool whole = json_is_object(object) && unpack(arena, object, &record);
    if (whole) {
        *out = record;
    }
    json_decref(object);
    twin_text_release(&text);
    return whole;
}

/* JSON holds only UTF-8, and these texts are only there to be shown. */
static json_t *text_pack(const char *text)
{
    json_t *string = text ? json_string(text) : NULL;
    return string || !text ? string : json_string("(not UTF-8)");
}

static json_t *keys_pack(const twin_key_set *set)
{
    json_t *list = json_array();
    for (size_t i = 0; i < set->count; i++) {
        json_array_append_new(list, json_integer(set->keys[i]));
    }
    return list;
}

/* A digit for each branch, up to the last that was reached. */
static json_t *coverage_pack(const twin_branch_coverage *coverage)
{
    char digits[TWIN_MOST_BRANCHES];
    size_t length = 0;
    for (size_t i = 0; i < TWIN_MOST_BRANCHES; i++) {
        digits[i] = (char)('0' + coverage->ways[i]);
        length = coverage->ways[i] ? i + 1 : length;
    }
    return json_stringn(digits, length);
}

static json_t *pack(const twin_trust_record *record)
{
    const twin_sampling *sampling = &record->sampling;
    json_t *object = json_pack(
        "{si ss ss so so so so so* sI sI sb so sf sf so so sI sI sb}", "format", FORMAT, "version",
        TWIN_VERSION_TEXT, "key", record->key.digits, "kernel", text_pack(record->kernel), "source",
        text_pack(record->source), "device", text_pack(record->device), "driver",
        text_pack(record->driver), "wrong", text_pack(record->objection), "time",
        (json_int_t)record->time, "passes", (json_int_t)sampling->passes, "costly",
        sampling->is_costly, "shapes", keys_pack(&sampling->shapes), "check_seconds",
        sampling->check_seconds, "twin_ratio", record->twin_ratio, "branches",
        coverage_pack(&sampling->coverage), "paths", keys_pack(&sampling->paths),
        "passes_at_coverage", (json_int_t)sampling->passes_at_coverage, "gap",
        (json_int_t)sampling->gap, "bits_differ", sampling->bits_differ);
    json_object_set_new(object, "seal", json_string(seal_of(object).digits));
    return object;
}

static twin_status file_remove(const char *path)
{
    return remove(path) == 0 || errno == ENOENT
               ? TWIN_OK
               : twin_fail(TWIN_ERR_IO, "cannot remove %s: %s", path, strerror(errno));
}

/* A pass takes the place of a record of a wrong result only if that one is damaged. */
static void supersede(const char *folder, const twin_trust_record *record)
{
    twin_arena arena = {0};
    twin_trust_record found;
    twin_cache_path wrong = path_of(folder, &record->key, wrong_suffix);
    if (record->objection) {
        file_remove(path_of(folder, &record->key, passed_suffix).text);
    } else if (twin_file_exists(wrong.text) &&
               !twin_trust_record_load(&arena, folder, &record->key, &found) && !found.is_newer) {
        file_remove(wrong.text);
    }
    twin_arena_release(&arena);
}

/* An application that writes its kernels at run time makes records without end. Looking at them all
 * is left to the first pass of one kernel in 16. */
static void trim(const char *folder, const twin_trust_record *record)
{
    if (record->sampling.passes == 1 && record->key.digits[0] == '0') {
        twin_cache records = {0};
        snprintf(records.folder, sizeof records.folder, "%s", folder);
        twin_cache_trim_matching(&records, FOLDER_BYTES, passed_suffix);
    }
}

twin_status twin_trust_record_save(const char *folder, const twin_trust_record *record)
{
    json_t *object = pack(record);
    char *text = json_dumps(object, JSON_INDENT(1));
    twin_status status = text ? TWIN_OK : twin_fail_memory();
    if (status == TWIN_OK && !twin_folder_exists(folder)) {
        status = twin_folder_create(folder, S_IRWXU);
    }
    if (status == TWIN_OK) {
        const char *suffix = record->objection ? wrong_suffix : passed_suffix;
        status = twin_file_write(path_of(folder, &record->key, suffix).text, text, strlen(text));
    }
    if (status == TWIN_OK) {
        supersede(folder, record);
        trim(folder, record);
    }
    free(text);
    json_decref(object);
    return status;
}

twin_status twin_trust_record_remove(const char *folder, const twin_cache_key *key)
{
    twin_status status = file_remove(path_of(folder, key, passed_suffix).text);
    return status == TWIN_OK ? file_remove(path_of(folder, key, wrong_suffix).text) : status;
}

/* The user may have named a folder that holds other things. */
static bool key_from_name(const char *name, twin_cache_key *out)
{
    snprintf(out->digits, sizeof out->digits, "%s", name);
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           (strcmp(name + KEY_DIGITS, passed_suffix) == 0 ||
            strcmp(name + KEY_DIGITS, wrong_suffix) == 0);
}

twin_status twin_trust_record_list(twin_arena *arena, const char *folder,
                                   twin_trust_record **records, size_t *count)
{
    const char **paths = NULL;
    size_t path_count = 0;
    *count = 0;
    twin_status status = twin_folder_exists(folder)
                             ? twin_folder_list(arena, folder, ".json", &paths, &path_count)
                             : TWIN_OK;
    *records = TWIN_NEW_ARRAY(arena, twin_trust_record, path_count);
    if (status != TWIN_OK || !*records) {
        return status != TWIN_OK ? status : twin_fail_memory();
    }
    for (size_t i = 0; i < path_count; i++) {
        twin_cache_key key;
        if (key_from_name(twin_path_name(paths[i]), &key) &&
            (!*count || strcmp(key.digits, (*records)[*count - 1].key.digits) != 0)) {
            twin_trust_record *record = &(*records)[(*count)++];
            record->key = key;
            twin_trust_record_load(arena, folder, &key, record);
        }
    }
    return TWIN_OK;
}
