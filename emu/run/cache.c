/* The folder of compiled twins. */
#include "emu/run/cache.h"

#include "core/file.h"
#include "core/os/alias.h"
#include "core/os/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    KEY_DIGITS = sizeof(twin_cache_key) - 1
};

typedef struct seal {
    char format[8];
    XXH128_canonical_t hash;
} seal;

typedef struct cached_file {
    const char *path;
    struct timespec used;
    uint64_t size;
} cached_file;

twin_cache_key twin_cache_key_of(const void *bytes, size_t length)
{
    const XXH128_hash_t hash = XXH3_128bits(bytes, length);
    twin_cache_key key;
    snprintf(key.digits, sizeof key.digits, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return key;
}

static bool is_private(const struct stat *facts)
{
    return facts->st_uid == geteuid() && !(facts->st_mode & (S_IWGRP | S_IWOTH));
}

static bool choose_folder(char *out, size_t size)
{
    static const char *const choices[][2] = {
        {"CLTWIN_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/cltwin"}, {"HOME", "/.cache/cltwin"}};
    for (size_t i = 0; i < TWIN_COUNT(choices); i++) {
        const char *base = twin_environment_get(choices[i][0]);
        if (base) {
            return (size_t)snprintf(out, size, "%s%s", base, choices[i][1]) < size;
        }
    }
    return false;
}

static bool is_private_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode) && is_private(&facts);
}

static twin_status fail_shared(const char *folder)
{
    return twin_fail(TWIN_ERR_IO, "other users can write in the cache folder %s", folder);
}

twin_status twin_cache_open(twin_cache *out)
{
    char chosen[PATH_MAX];
    if (!choose_folder(chosen, sizeof chosen)) {
        return twin_fail(TWIN_ERR_IO, "there is no cache folder: set CLTWIN_CACHE_DIR");
    }
    twin_status status = twin_folder_exists(chosen) ? TWIN_OK : twin_folder_create(chosen, S_IRWXU);
    if (status == TWIN_OK && !realpath(chosen, out->folder)) {
        status = twin_fail(TWIN_ERR_IO, "cannot find %s: %s", chosen, strerror(errno));
    }
    out->is_in_shared_folder = status == TWIN_OK && !is_private_folder(out->folder);
    if (!out->is_in_shared_folder) {
        return status;
    }
    const size_t end = strlen(out->folder);
    snprintf(out->folder + end, sizeof out->folder - end, "/user-%u", (unsigned)geteuid());
    struct stat facts;
    if ((mkdir(out->folder, S_IRWXU) != 0 && errno != EEXIST) || lstat(out->folder, &facts) != 0) {
        return twin_fail(TWIN_ERR_IO, "cannot make the folder %s: %s", out->folder,
                         strerror(errno));
    }
    return S_ISDIR(facts.st_mode) && is_private(&facts) ? TWIN_OK : fail_shared(out->folder);
}

twin_status twin_cache_pin(twin_cache *cache, twin_folder_alias *alias)
{
    *alias = (twin_folder_alias){.handle = -1};
    if (!cache->is_in_shared_folder) {
        return TWIN_OK;
    }
    twin_status status = twin_folder_alias_create(alias, cache->folder);
    if (status == TWIN_OK && !is_private_folder(alias->path)) {
        status = fail_shared(cache->folder);
    }
    if (status == TWIN_OK) {
        snprintf(cache->folder, sizeof cache->folder, "%s", alias->path);
    }
    return status;
}

static twin_cache_path path_of(const twin_cache *cache, const twin_cache_key *key,
                               const char *suffix)
{
    twin_cache_path path;
    snprintf(path.text, sizeof path.text, "%s/%s.%.29s", cache->folder, key->digits, suffix);
    return path;
}

twin_cache_path twin_cache_entry(const twin_cache *cache, const twin_cache_key *key)
{
    return path_of(cache, key, "so");
}

static seal seal_of(const twin_cache_key *key, const char *bytes, size_t length)
{
    seal result = {.format = "cltwin1"};
    XXH128_canonicalFromHash(
        &result.hash, XXH3_128bits_withSeed(bytes, length, XXH3_64bits(key->digits, KEY_DIGITS)));
    return result;
}

/* The loader would fault on a truncated library, so every byte is checked first. */
static bool read_sealed(twin_cache_path path, const twin_cache_key *key, twin_text *out)
{
    struct stat facts;
    twin_text entry = {0};
    bool whole = lstat(path.text, &facts) == 0 && S_ISREG(facts.st_mode) && is_private(&facts) &&
                 twin_file_read(&entry, path.text, TWIN_CACHE_BYTES) == TWIN_OK &&
                 entry.length > sizeof(seal);
    if (whole) {
        const size_t length = entry.length - sizeof(seal);
        const seal wanted = seal_of(key, entry.data, length);
        whole = memcmp(entry.data + length, &wanted, sizeof wanted) == 0;
    }
    if (whole) {
        utimensat(AT_FDCWD, path.text, NULL, 0);
    }
    if (whole && out) {
        twin_text_append(out, entry.data, entry.length - sizeof(seal));
    }
    twin_text_release(&entry);
    return whole;
}

bool twin_cache_has(const twin_cache *cache, const twin_cache_key *key)
{
    return read_sealed(twin_cache_entry(cache, key), key, NULL);
}

static twin_status write_sealed(const char *path, const twin_cache_key *key, twin_text *contents)
{
    const seal mark = seal_of(key, contents->data, contents->length);
    twin_text_append(contents, &mark, sizeof mark);
    const twin_status status = twin_text_status(contents);
    return status == TWIN_OK ? twin_file_write_private(path, contents->data, contents->length)
                             : status;
}

twin_status twin_cache_put(const twin_cache *cache, const twin_cache_key *key, twin_text *library)
{
    const twin_cache_path entry = twin_cache_entry(cache, key);
    return write_sealed(entry.text, key, library);
}

static twin_cache_key note_key(const char *topic, const twin_cache_key *key)
{
    const twin_cache_key pair[] = {twin_cache_key_of(topic, strlen(topic)), *key};
    return twin_cache_key_of(pair, sizeof pair);
}

void twin_cache_note_write(const char *topic, const twin_cache_key *key, const void *bytes,
                           size_t length)
{
    const twin_cache_key own = note_key(topic, key);
    twin_cache cache;
    twin_text note = {0};
    twin_text_append(&note, bytes, length);
    if (twin_cache_open(&cache) == TWIN_OK) {
        const twin_cache_path path = path_of(&cache, &own, "note");
        write_sealed(path.text, &own, &note);
    }
    twin_text_release(&note);
}

bool twin_cache_note_read(const char *topic, const twin_cache_key *key, twin_text *out)
{
    const twin_cache_key own = note_key(topic, key);
    twin_cache cache;
    return twin_cache_open(&cache) == TWIN_OK &&
           read_sealed(path_of(&cache, &own, "note"), &own, out) && !out->failed;
}

bool twin_cache_note_load(const char *topic, const twin_cache_key *key, void *out, size_t size)
{
    twin_text note = {0};
    bool found = twin_cache_note_read(topic, key, &note) && note.length == size;
    if (found) {
        memcpy(out, note.data, size);
    }
    twin_text_release(&note);
    return found;
}

static int compare_use(const void *left, const void *right)
{
    const struct timespec *a = &((const cached_file *)left)->used;
    const struct timespec *b = &((const cached_file *)right)->used;
    if (a->tv_sec != b->tv_sec) {
        return a->tv_sec < b->tv_sec ? -1 : 1;
    }
    return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

/* The user may have named a folder that holds other things. */
static bool is_our_name(const char *name)
{
    static const char *const suffixes[] = {".so", ".tmp", ".note", ".passed.json"};
    bool known = false;
    for (size_t i = 0; i < TWIN_COUNT(suffixes); i++) {
        known |= twin_path_has_suffix(name, suffixes[i]);
    }
    return known && strspn(name, "0123456789abcdef") == KEY_DIGITS && name[KEY_DIGITS] == '.';
}

static void remove_oldest(cached_file *files, const char **paths, size_t path_count, uint64_t bytes)
{
    size_t count = 0;
    uint64_t total = 0;
    for (size_t i = 0; i < path_count; i++) {
        struct stat facts;
        if (is_our_name(twin_path_name(paths[i])) && lstat(paths[i], &facts) == 0) {
            /* An empty file counts too, so that a limit of 0 leaves nothing. */
            files[count] = (cached_file){paths[i], facts.st_mtim, (uint64_t)facts.st_size + 1};
            total += files[count++].size;
        }
    }
    qsort(files, count, sizeof *files, compare_use);
    for (size_t i = 0; i < count && total > bytes; i++) {
        unlink(files[i].path);
        total -= files[i].size;
    }
}

void twin_cache_trim_matching(const twin_cache *cache, uint64_t bytes, const char *suffix)
{
    twin_arena arena = {0};
    const char **paths;
    size_t count;
    if (twin_folder_list(&arena, cache->folder, suffix, &paths, &count) == TWIN_OK) {
        cached_file *files = TWIN_NEW_ARRAY(&arena, cached_file, count);
        if (files) {
            remove_oldest(files, paths, count, bytes);
        }
    }
    twin_arena_release(&arena);
}

void twin_cache_trim(const twin_cache *cache, uint64_t bytes)
{
    twin_cache_trim_matching(cache, bytes, "");
}
