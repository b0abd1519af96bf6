/* Whole files, folders and paths. */
#include "core/file.h"

#include "core/os/machine.h"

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

bool twin_file_read_start(const char *path, void *bytes, size_t size)
{
    FILE *file = fopen(path, "rbe");
    const bool is_read = file && (fread(bytes, 1, size, file) == size || !ferror(file));
    if (file) {
        fclose(file);
    }
    return is_read;
}

static bool write_whole(const char *path, int flags, mode_t mode, const void *bytes, size_t length)
{
    const int handle = open(path, flags | O_WRONLY | O_CREAT | O_CLOEXEC, mode);
    FILE *file = handle >= 0 ? fdopen(handle, "wb") : NULL;
    if (!file) {
        return false;
    }
    bool written = length == 0 || fwrite(bytes, 1, length, file) == length;
    return fclose(file) == 0 && written;
}

/* Writes a file beside `target` and renames it. An `old` file passes its permissions on. */
static bool replace(const char *target, const struct stat *old, mode_t mode, const void *bytes,
                    size_t length)
{
    static atomic_uint serial;
    char *draft;
    if (asprintf(&draft, "%s.%ld-%u.tmp", target, (long)getpid(), serial++) < 0) {
        return false;
    }
    mode = old ? old->st_mode & (mode | S_IXUSR) : mode;
    unlink(draft);
    const bool is_done = write_whole(draft, O_EXCL, mode, bytes, length) &&
                         (!old || chmod(draft, mode) == 0) && rename(draft, target) == 0;
    const int error = errno;
    if (!is_done) {
        unlink(draft);
    }
    free(draft);
    errno = error;
    return is_done;
}

static twin_status write_file(const char *path, mode_t mode, const void *bytes, size_t length)
{
    struct stat entry, old;
    const bool exists = stat(path, &old) == 0;
    const bool is_link = lstat(path, &entry) == 0 && S_ISLNK(entry.st_mode);
    const bool is_stream = exists && !S_ISREG(old.st_mode);
    /* Past the limit, the system would end the process. */
    if (!is_stream && length > twin_machine_file_limit()) {
        return twin_fail(
            TWIN_ERR_IO,
            "%s needs %zu bytes, and the limit on a file's size (ulimit -f) is %" PRIu64, path,
            length, twin_machine_file_limit());
    }
    /* Behind a link such as /dev/fd/3, somebody holds an empty file open for what we write. */
    if (is_stream || (is_link && (!exists || old.st_size == 0))) {
        return write_whole(path, 0, mode, bytes, length) ? TWIN_OK : fail_errno("write", path);
    }
    char *target = is_link ? realpath(path, NULL) : strdup(path);
    const twin_status status = target && replace(target, exists ? &old : NULL, mode, bytes, length)
                                   ? TWIN_OK
                                   : fail_errno("write", path);
    free(target);
    return status;
}

twin_status twin_file_write(const char *path, const void *bytes, size_t length)
{
    return write_file(path, DEFFILEMODE, bytes, length);
}

twin_status twin_file_write_private(const char *path, const void *bytes, size_t length)
{
    return write_file(path, S_IRUSR | S_IWUSR, bytes, length);
}

twin_status twin_file_append(const char *path, const char *line)
{
    return write_whole(path, O_APPEND | O_NOFOLLOW, S_IRUSR | S_IWUSR, line, strlen(line))
               ? TWIN_OK
               : fail_errno("write", path);
}

twin_status twin_file_check_writable(twin_arena *arena, const char *path)
{
    const char *folder = twin_path_folder(arena, path);
    if (!*path) {
        return twin_fail(TWIN_ERR_IO, "the file's name is empty");
    }
    if (!twin_folder_exists(folder)) {
        return twin_fail(TWIN_ERR_IO, "cannot write %s: its folder does not exist", path);
    }
    return access(twin_file_exists(path) ? path : folder, W_OK) == 0 ? TWIN_OK
                                                                     : fail_errno("write", path);
}

static twin_file_info info_of(const struct stat *facts)
{
    const mode_t mode = facts->st_mode;
    const twin_file_type type = S_ISREG(mode)                      ? TWIN_FILE_REGULAR
                                : S_ISDIR(mode)                    ? TWIN_FILE_FOLDER
                                : S_ISFIFO(mode) || S_ISSOCK(mode) ? TWIN_FILE_PIPE
                                                                   : TWIN_FILE_DEVICE;
    return (twin_file_info){type, {facts->st_dev, facts->st_ino}, (uint64_t)facts->st_size};
}

twin_file_info twin_file_stat(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? info_of(&facts) : (twin_file_info){0};
}

bool twin_file_is_stream(const char *path, FILE *stream)
{
    struct stat facts;
    const twin_file_info file = twin_file_stat(path);
    return (file.type == TWIN_FILE_REGULAR || file.type == TWIN_FILE_PIPE) &&
           fstat(fileno(stream), &facts) == 0 && facts.st_dev == file.id.device &&
           facts.st_ino == file.id.inode;
}

bool twin_file_exists(const char *path)
{
    const twin_file_type type = twin_file_stat(path).type;
    return type != TWIN_FILE_MISSING && type != TWIN_FILE_FOLDER;
}

bool twin_folder_exists(const char *path)
{
    return twin_file_stat(path).type == TWIN_FILE_FOLDER;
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
            status = twin_fail(TWIN_ERR_IO, "cannot make the folder %s: %s", part,
                               error == EEXIST ? "a file has that name" : strerror(error));
        }
        part[end] = path[end];
    } while (status == TWIN_OK && path[end]);
    free(part);
    return status;
}

twin_status twin_folder_list_unsorted(twin_arena *arena, const char *path, const char *suffix,
                                      const char ***paths, size_t *count)
{
    struct dirent **entries;
    *count = 0;
    int entry_count = scandir(path, &entries, NULL, NULL);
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

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void twin_paths_sort(const char **paths, size_t count)
{
    if (count) {
        qsort((void *)paths, count, sizeof *paths, compare_paths);
    }
}

twin_status twin_folder_list(twin_arena *arena, const char *path, const char *suffix,
                             const char ***paths, size_t *count)
{
    twin_status status = twin_folder_list_unsorted(arena, path, suffix, paths, count);
    if (status == TWIN_OK) {
        twin_paths_sort(*paths, *count);
    }
    return status;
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

bool twin_path_has_extension(const char *path, const char *extensions)
{
    const char *own = strrchr(path, '.');
    for (const char *at = extensions; own && at; at = strchr(at + 1, '.')) {
        if (strlen(own) == 1 + strcspn(at + 1, ".") && strncasecmp(own, at, strlen(own)) == 0) {
            return true;
        }
    }
    return false;
}

const char *twin_folder_for_temporaries(void)
{
    const char *named = twin_environment_get("TMPDIR");
    return named && *named == '/' && twin_folder_exists(named) ? named : "/tmp";
}

twin_status twin_folder_create_temporary(twin_arena *arena, const char **out)
{
    const char *base = twin_folder_for_temporaries();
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
        OPEN_FOLDERS = 16,
        ATTEMPTS = 8
    };
    /* A process that is being killed may still add or remove a file, which defeats one walk. */
    for (int i = 0; i < ATTEMPTS && twin_file_stat(path).type != TWIN_FILE_MISSING; i++) {
        nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    }
}
