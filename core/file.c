/* Whole files, folders and paths. */
#include "core/file.h"

#include "core/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static twin_status fail_errno(const char *verb, const char *path)
{
    return twin_fail(TWIN_ERR_IO, "cannot %s %s: %s", verb, path, strerror(errno));
}

static twin_status read_stream(twin_text *out, FILE *file, const char *path, uint64_t limit)
{
    struct stat facts;
    bool too_large = fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode) &&
                     (uint64_t)facts.st_size > limit;
    char block[16384];
    uint64_t total = 0;
    size_t count;
    while (!too_large && !out->failed && (count = fread(block, 1, sizeof block, file)) > 0) {
        twin_text_append(out, block, count);
        total += count;
        too_large = total > limit;
    }
    if (too_large) {
        return twin_fail(TWIN_ERR_IO, "cannot read %s: it is over the limit of %" PRIu64 " bytes",
                         path, limit);
    }
    return ferror(file) ? fail_errno("read", path) : twin_text_status(out);
}

twin_status twin_file_read(twin_text *out, const char *path, uint64_t limit)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return fail_errno("read", path);
    }
    twin_status status = read_stream(out, file, path, limit);
    fclose(file);
    return status;
}

twin_status twin_file_load(twin_arena *arena, const char *path, uint64_t limit, const char **bytes,
                           size_t *length)
{
    twin_text text = {0};
    twin_status status = twin_file_read(&text, path, limit);
    if (status == TWIN_OK) {
        /* A jump out of the arena would lose `text`. */
        jmp_buf *escape = arena->escape;
        arena->escape = NULL;
        *bytes = twin_arena_copy(arena, twin_text_string(&text), text.length + 1);
        *length = text.length;
        arena->escape = escape;
        status = *bytes ? TWIN_OK : twin_fail_memory();
    }
    twin_text_release(&text);
    return status;
}

static bool write_whole(const char *path, const char *mode, const void *bytes, size_t length)
{
    FILE *file = fopen(path, mode);
    if (!file) {
        return false;
    }
    bool written = length == 0 || fwrite(bytes, 1, length, file) == length;
    return fclose(file) == 0 && written;
}

twin_status twin_file_write(const char *path, const void *bytes, size_t length)
{
    struct stat old;
    bool replaces = lstat(path, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode)) {
        return write_whole(path, "wbe", bytes, length) ? TWIN_OK : fail_errno("write", path);
    }
    static atomic_uint serial;
    char *draft;
    if (asprintf(&draft, "%s.%ld-%u.tmp", path, (long)getpid(), serial++) < 0) {
        return twin_fail_memory();
    }
    twin_status status = TWIN_OK;
    unlink(draft);
    if (!write_whole(draft, "wbxe", bytes, length) ||
        (replaces && chmod(draft, old.st_mode & ACCESSPERMS) != 0) || rename(draft, path) != 0) {
        status = fail_errno("write", path);
        unlink(draft);
    }
    free(draft);
    return status;
}

bool twin_file_exists(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode);
}

bool twin_file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool twin_folder_exists(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

twin_status twin_folder_create(const char *path, unsigned mode)
{
    char *part = strdup(path);
    if (!part) {
        return twin_fail_memory();
    }
    twin_status status = TWIN_OK;
    size_t end = 0;
    do {
        end += strspn(path + end, "/");
        end += strcspn(path + end, "/");
        part[end] = '\0';
        int error = mkdir(part, mode) == 0 ? 0 : errno;
        if (error && !twin_folder_exists(part)) {
            status = twin_fail(TWIN_ERR_IO, "cannot make the folder %s: %s", part, strerror(error));
        }
        part[end] = path[end];
    } while (status == TWIN_OK && path[end]);
    free(part);
    return status;
}

/* Not alphasort(), whose order depends on the locale. */
static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

twin_status twin_folder_list(twin_arena *arena, const char *path, const char *suffix,
                             const char ***paths, size_t *count)
{
    struct dirent **entries;
    *count = 0;
    int entry_count = scandir(path, &entries, NULL, compare_entries);
    if (entry_count < 0) {
        return fail_errno("list", path);
    }
    jmp_buf *escape = arena->escape;
    arena->escape = NULL;
    const char **found = TWIN_NEW_ARRAY(arena, const char *, (size_t)entry_count + 1);
    bool complete = found != NULL;
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        if (complete && name[0] != '.' && twin_path_has_suffix(name, suffix)) {
            found[*count] = twin_path_join(arena, path, name);
            complete = found[(*count)++] != NULL;
        }
        free(entries[i]);
    }
    free((void *)entries);
    arena->escape = escape;
    *paths = found;
    return complete ? TWIN_OK : twin_fail_memory();
}

char *twin_path_join(twin_arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/' || folder[0] == '\0' || strcmp(folder, ".") == 0) {
        return twin_arena_string(arena, name, strlen(name));
    }
    return twin_arena_format(arena, "%s%s%s", folder, twin_path_has_suffix(folder, "/") ? "" : "/",
                             name);
}

char *twin_path_folder(twin_arena *arena, const char *path)
{
    size_t length = (size_t)(twin_path_name(path) - path);
    while (length > 1 && path[length - 1] == '/') {
        length--;
    }
    return length ? twin_arena_string(arena, path, length) : twin_arena_string(arena, ".", 1);
}

const char *twin_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool twin_path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

twin_status twin_folder_create_temporary(twin_arena *arena, const char **out)
{
    const char *base = twin_environment_get("TMPDIR");
    base = base && *base == '/' && twin_folder_exists(base) ? base : "/tmp";
    char *path = twin_path_join(arena, base, "cltwin-XXXXXX");
    *out = path ? mkdtemp(path) : NULL;
    return *out ? TWIN_OK
                : twin_fail(TWIN_ERR_IO, "cannot make a folder in %s: %s", base, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void twin_folder_remove(const char *path)
{
    enum {
        OPEN_FOLDERS = 16
    };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
