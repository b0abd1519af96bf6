/* Deciding whether a file may be written, and recognising our own earlier outputs. */
#include "core/output.h"

#include "core/file.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum {
    HEAD_BYTES = 128,
    LEDGER_LINE_BYTES = 34,
    ELF_TYPE_OFFSET = 16,
    ELF_RELOCATABLE = 1
};

/* In a folder of tracked outputs: the hash of each that was written there, a line each. */
#define LEDGER ".cltwin-hashes"

/* How every release's outputs of one kind are recognised. A kind with no `starts` never is. */
typedef struct output_format {
    const char *name;
    const char *starts[2]; /* the file starts with one of these */
    const char *mark;      /* and holds this */
    const char *key;       /* and is a JSON object with this key */
} output_format;

static const output_format formats[TWIN_OUTPUT_TRACKED + 1] = {
    [TWIN_OUTPUT_JSON] = {"a JSON report", {"{"}, "\"format\"", "results"},
    [TWIN_OUTPUT_JUNIT] = {"a JUnit report", {"<?xml"}, "<testsuite name=\"cltwin\"", NULL},
    [TWIN_OUTPUT_HTML] = {"an HTML report", {"<!DOCTYPE html>"}, "<title>cltwin report<", NULL},
    [TWIN_OUTPUT_SARIF] = {"a SARIF report", {"{"}, "\"cltwin\"", "runs"},
    [TWIN_OUTPUT_SCAN] = {"a list of idioms", {"{"}, "\"kernels\"", "uses"},
    [TWIN_OUTPUT_PROFILE] = {"a saved profile", {"{"}, "\"platform_vendor\"", "driver_version"},
    [TWIN_OUTPUT_MANUAL] = {"a man page", {".TH CLTWIN 1", "# Flags and variables\n"}, NULL, NULL},
    [TWIN_OUTPUT_TRANSLATION] = {"a twin", {"/* Translated from OpenCL C by cltwin "}, NULL, NULL},
    [TWIN_OUTPUT_OBJECT] = {"an embedded program", {"\177ELF"}, "twin0.c", NULL},
    [TWIN_OUTPUT_DEPFILE] = {"a list of dependencies", {""}, ": \\\n  ", NULL},
    [TWIN_OUTPUT_STANDALONE] = {"a standalone program", {"/*"}, "\"cltwin-outputs\"", NULL},
};

static bool has_start(const output_format *format, const char *head)
{
    for (size_t i = 0; i < TWIN_COUNT(format->starts) && format->starts[i]; i++) {
        if (strncmp(head, format->starts[i], strlen(format->starts[i])) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_key(const twin_text *file, const char *key)
{
    json_t *root = json_loadb(file->data, file->length, JSON_ALLOW_NUL, NULL);
    const bool found = json_object_get(root, key) != NULL;
    json_decref(root);
    return found;
}

/* A depfile is a single rule with no recipe, which sets it apart from a Makefile. */
static bool is_one_rule(const char *text)
{
    const char *end = strchr(text, '\n');
    while (end && end > text && end[-1] == '\\') {
        end = strchr(end + 1, '\n');
    }
    return end && !end[1];
}

static twin_text ledger_beside(const char *path)
{
    twin_text ledger = {0};
    twin_text_format(&ledger, "%.*s" LEDGER, (int)(twin_path_name(path) - path), path);
    return ledger;
}

static void ledger_line(const void *bytes, size_t length, char out[LEDGER_LINE_BYTES])
{
    const XXH128_hash_t hash = XXH3_128bits(bytes, length);
    snprintf(out, LEDGER_LINE_BYTES, "%016" PRIx64 "%016" PRIx64 "\n", hash.high64, hash.low64);
}

static bool is_in_ledger(const char *path)
{
    twin_text ledger = ledger_beside(path), lines = {0}, file = {0};
    char line[LEDGER_LINE_BYTES];
    bool is_listed = twin_file_read(&lines, twin_text_string(&ledger), INT32_MAX) == TWIN_OK &&
                     twin_file_read(&file, path, UINT64_MAX) == TWIN_OK;
    ledger_line(file.data, file.length, line);
    is_listed = is_listed && strstr(twin_text_string(&lines), line);
    twin_text_release(&ledger);
    twin_text_release(&lines);
    twin_text_release(&file);
    return is_listed;
}

static twin_status add_to_ledger(const char *path, const void *bytes, size_t length)
{
    twin_text ledger = ledger_beside(path);
    char line[LEDGER_LINE_BYTES];
    ledger_line(bytes, length, line);
    const twin_status status =
        ledger.failed ? twin_fail_memory() : twin_file_append(ledger.data, line);
    twin_text_release(&ledger);
    return status;
}

static bool is_earlier_output(twin_output_kind kind, const char *path)
{
    const output_format *format = &formats[kind];
    char head[HEAD_BYTES + 1] = {0};
    if (!twin_file_read_start(path, head, HEAD_BYTES) || !has_start(format, head)) {
        return false;
    }
    /* An application that was linked with our object holds the object's mark too. */
    if (kind == TWIN_OUTPUT_OBJECT && head[ELF_TYPE_OFFSET] != ELF_RELOCATABLE) {
        return false;
    }
    twin_text file = {0};
    const bool is_ours =
        !format->mark || (twin_file_read(&file, path, INT32_MAX) == TWIN_OK && file.data &&
                          memmem(file.data, file.length, format->mark, strlen(format->mark)) &&
                          (!format->key || has_key(&file, format->key)) &&
                          (kind != TWIN_OUTPUT_DEPFILE || is_one_rule(file.data)));
    twin_text_release(&file);
    return is_ours;
}

static bool holds_bytes(const char *path, const void *bytes, size_t length)
{
    twin_text file = {0};
    const bool same = twin_file_read(&file, path, length) == TWIN_OK && file.length == length &&
                      memcmp(twin_text_string(&file), bytes, length) == 0;
    twin_text_release(&file);
    return same;
}

/* The standard stream that already goes to this file or pipe, or NULL. Replacing such a file would
 * cut the stream off, and lose what `>>` was meant to keep. */
static FILE *stream_of(const char *path)
{
    if (strcmp(path, "-") == 0 || twin_file_is_stream(path, stdout)) {
        return stdout;
    }
    return twin_file_is_stream(path, stderr) ? stderr : NULL;
}

bool twin_output_is_standard(const char *path)
{
    return stream_of(path) == stdout;
}

static twin_status refuse_input(const char *output, const char *input)
{
    return strcmp(output, input) == 0
               ? twin_fail(TWIN_ERR_ARGUMENT, "%s is an input, and is not replaced", input)
               : twin_fail(TWIN_ERR_ARGUMENT, "%s is the input %s, and is not replaced", output,
                           input);
}

twin_status twin_output_check(const twin_files *files, twin_output_kind kind, const char *path,
                              const void *bytes, size_t length)
{
    const twin_file_info old = twin_file_stat(strcmp(path, "-") == 0 ? "" : path);
    const char *input = files ? twin_map_get(&files->inputs, &old.id, sizeof old.id) : NULL;
    if (input) {
        return refuse_input(path, input);
    }
    if (old.type == TWIN_FILE_FOLDER) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s is a folder, and a file's name is needed", path);
    }
    if (old.type != TWIN_FILE_REGULAR || old.size == 0 || stream_of(path) ||
        (bytes && holds_bytes(path, bytes, length)) ||
        (kind == TWIN_OUTPUT_TRACKED ? is_in_ledger(path) : is_earlier_output(kind, path))) {
        return TWIN_OK;
    }
    if (!formats[kind].name) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "%s exists with other contents, which may be your own work, and is not "
                         "replaced; remove it, or choose another name",
                         path);
    }
    return twin_fail(TWIN_ERR_ARGUMENT,
                     "%s is not %s that cltwin wrote, and is not replaced; remove it, or choose "
                     "another name",
                     path, formats[kind].name);
}

typedef struct declared_output {
    const char *flag, *path;
} declared_output;

twin_status twin_files_add_input(twin_files *files, const char *path)
{
    const twin_file_info file = twin_file_stat(path);
    if (file.type != TWIN_FILE_REGULAR) {
        return TWIN_OK;
    }
    void **slot = twin_map_slot(&files->inputs, files->arena, &file.id, sizeof file.id);
    *slot = *slot ? *slot : twin_arena_format(files->arena, "%s", path);
    const declared_output *output = twin_map_get(&files->outputs, &file.id, sizeof file.id);
    if (output) {
        refuse_input(output->path, path);
        return twin_fail(TWIN_ERR_ARGUMENT, "%s: %s; choose another name", output->flag,
                         twin_last_error());
    }
    return TWIN_OK;
}

/* A file that does not exist yet is known by its folder's identity and its own name. */
static void **output_slot(twin_files *files, const char *path)
{
    const bool is_standard = twin_output_is_standard(path);
    const twin_file_info file = twin_file_stat(path);
    if (is_standard && file.type != TWIN_FILE_REGULAR) {
        return twin_map_slot(&files->outputs, files->arena, "-", 1);
    }
    if (file.type != TWIN_FILE_MISSING) {
        return twin_map_slot(&files->outputs, files->arena, &file.id, sizeof file.id);
    }
    const twin_file_id folder = twin_file_stat(twin_path_folder(files->arena, path)).id;
    const char *key = twin_arena_format(files->arena, "%jx %jx/%s", (uintmax_t)folder.device,
                                        (uintmax_t)folder.inode, twin_path_name(path));
    return twin_map_slot(&files->outputs, files->arena, key, strlen(key));
}

twin_status twin_files_add_output(twin_files *files, const char *flag, twin_output_kind kind,
                                  const char *path, const void *bytes, size_t length)
{
    if (twin_output_check(files, kind, path, bytes, length) != TWIN_OK ||
        (!stream_of(path) && twin_file_check_writable(files->arena, path) != TWIN_OK)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s: %s", flag, twin_last_error());
    }
    if (twin_file_stat(path).type == TWIN_FILE_DEVICE) {
        return TWIN_OK;
    }
    files->replaces |= twin_file_stat(path).type == TWIN_FILE_REGULAR;
    void **slot = output_slot(files, path);
    const declared_output *other = *slot;
    if (other) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "%s %s and %s %s are one file, and each output needs its own", other->flag,
                         other->path, flag, path);
    }
    const declared_output output = {flag, twin_arena_format(files->arena, "%s", path)};
    *slot = twin_arena_copy(files->arena, &output, sizeof output);
    return TWIN_OK;
}

twin_status twin_output_write(const twin_files *files, twin_output_kind kind, const char *path,
                              const void *bytes, size_t length)
{
    twin_status status = twin_output_check(files, kind, path, bytes, length);
    /* The ledger comes first, so that no kill leaves a file that it lacks. */
    if (status == TWIN_OK && kind == TWIN_OUTPUT_TRACKED) {
        status = add_to_ledger(path, bytes, length);
    }
    if (status != TWIN_OK) {
        return status;
    }
    FILE *stream = stream_of(path);
    if (stream) {
        return fwrite(bytes, 1, length, stream) == length && fflush(stream) == 0
                   ? TWIN_OK
                   : twin_fail(TWIN_ERR_IO, "cannot write %s: %s", path, strerror(errno));
    }
    return kind >= TWIN_OUTPUT_STANDALONE ? twin_file_write_private(path, bytes, length)
                                          : twin_file_write(path, bytes, length);
}
