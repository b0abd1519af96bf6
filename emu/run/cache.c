/* The folder of compiled twins. */
#include "emu/run/cache.h"

#include "core/file.h"
#include "core/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    KEY_DIGITS = sizeof(twin_cache_key) - 1,
    LOCK_SECONDS = 600,
    LOCK_POLL_NANOSECONDS = 2000000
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

twin_status twin_cache_open(twin_cache *out)
{
    char chosen[PATH_MAX];
    if (!choose_folder(chosen, sizeof chosen)) {
        return twin_fail(TWIN_ERR_IO, "there is no cache folder: set CLTWIN_CACHE_DIR");
    }
    const twin_status status =
        twin_folder_exists(chosen) ? TWIN_OK : twin_folder_create(chosen, S_IRWXU);
    if (status != TWIN_OK) {
        return status;
    }
    struct stat facts;
    out->temporary = false;
    if (!realpath(chosen, out->folder) || stat(out->folder, &facts) != 0 || !is_private(&facts)) {
        return twin_fail(TWIN_ERR_IO, "the cache folder %s is not private to this user", chosen);
    }
    return TWIN_OK;
}

twin_status twin_cache_open_temporary(twin_cache *out)
{
    twin_arena arena = {0};
    const char *folder = NULL;
    const twin_status status = twin_folder_create_temporary(&arena, &folder);
    if (status == TWIN_OK) {
        snprintf(out->folder, sizeof out->folder, "%s", folder);
        out->temporary = true;
    }
    twin_arena_release(&arena);
    return status;
}

void twin_cache_close(twin_cache *cache)
{
    if (cache->temporary) {
        twin_cache_trim(cache, 0);
        rmdir(cache->folder);
    }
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

/* The clock tells apart processes of one number, in containers that share the folder. */
twin_cache_path twin_cache_draft(const twin_cache *cache, const twin_cache_key *key,
                                 const char *suffix)
{
    static atomic_uint serial;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char unique[30];
    snprintf(unique, sizeof unique, "%x-%x-%x.%.3s", (unsigned)getpid(), (unsigned)now.tv_nsec,
             serial++ & 0xffffU, suffix);
    return path_of(cache, key, unique);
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

static twin_status write_sealed(const twin_cache *cache, twin_cache_path entry,
                                const twin_cache_key *key, twin_text *library)
{
    const seal mark = seal_of(key, library->data, library->length);
    twin_text_append(library, &mark, sizeof mark);
    const twin_cache_path draft = twin_cache_draft(cache, key, "new");
    twin_status status = twin_text_status(library);
    if (status == TWIN_OK) {
        status = twin_file_write(draft.text, library->data, library->length);
    }
    if (status == TWIN_OK &&
        (chmod(draft.text, S_IRUSR | S_IWUSR) != 0 || rename(draft.text, entry.text) != 0)) {
        status = twin_fail(TWIN_ERR_IO, "cannot write %s: %s", entry.text, strerror(errno));
        unlink(draft.text);
    }
    return status;
}

twin_status twin_cache_put(const twin_cache *cache, const twin_cache_key *key, twin_text *library)
{
    return write_sealed(cache, twin_cache_entry(cache, key), key, library);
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
        write_sealed(&cache, path_of(&cache, &own, "note"), &own, &note);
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

/* A flock() belongs to the open file, so it keeps threads apart too, and dies with its holder. */
int twin_cache_lock(const twin_cache *cache, const twin_cache_key *key)
{
    const twin_cache_path path = path_of(cache, key, "lock");
    const int lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    const double deadline = twin_clock_deadline(LOCK_SECONDS);
    while (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           twin_clock_now() < deadline) {
        nanosleep(&(struct timespec){.tv_nsec = LOCK_POLL_NANOSECONDS}, NULL);
    }
    return lock;
}

/* Closing is not enough, if the application has forked meanwhile. */
void twin_cache_unlock(const twin_cache *cache, const twin_cache_key *key, int lock)
{
    if (lock >= 0) {
        const twin_cache_path path = path_of(cache, key, "lock");
        unlink(path.text);
        flock(lock, LOCK_UN);
        close(lock);
    }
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
    static const char *const suffixes[] = {".so",  ".c",    ".out",  ".new",
                                           ".tmp", ".lock", ".note", ".passed.json"};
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
