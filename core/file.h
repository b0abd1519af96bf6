/* Whole files, folders and paths. Failures are TWIN_ERR_IO, and name the path and the cause. */
#ifndef TWIN_CORE_FILE_H
#define TWIN_CORE_FILE_H

#include "core/arena.h"
#include "core/text.h"

#include <stdio.h>

/* Appends the file's bytes. One of more than `limit` bytes is refused. */
twin_status twin_file_read(twin_text *out, const char *path, uint64_t limit);

/* Likewise, into an arena. The bytes are followed by a NUL that `length` does not count. */
twin_status twin_file_load(twin_arena *arena, const char *path, uint64_t limit, const char **bytes,
                           size_t *length);

/* Reads as much of the first `size` bytes as there is. False if the file cannot be opened. */
bool twin_file_read_start(const char *path, void *bytes, size_t size);

/* Others see the old file or the whole new one, never a part, even if the write fails. A link is
 * followed. What is not a regular file, such as a pipe, is written in place. For a file that the
 * user has named, see core/output.h. */
twin_status twin_file_write(const char *path, const void *bytes, size_t length);

/* The same for a file that only its owner may read. */
twin_status twin_file_write_private(const char *path, const void *bytes, size_t length);

/* Adds a line to the end of such a file, in one piece even if other processes do so too. */
twin_status twin_file_append(const char *path, const char *line);

/* Fails if a write is bound to: the folder is missing, or it or the file is read-only. */
twin_status twin_file_check_writable(twin_arena *arena, const char *path);

typedef enum twin_file_type {
    TWIN_FILE_MISSING,
    TWIN_FILE_REGULAR,
    TWIN_FILE_FOLDER,
    TWIN_FILE_PIPE, /* or a socket */
    TWIN_FILE_DEVICE
} twin_file_type;

/* The same by whatever path a file is reached. */
typedef struct twin_file_id {
    uint64_t device, inode;
} twin_file_id;

typedef struct twin_file_info {
    twin_file_type type;
    twin_file_id id;
    uint64_t size;
} twin_file_info;

/* Follows links. All zero for a missing file. */
twin_file_info twin_file_stat(const char *path);

/* Whether the path leads to the regular file or pipe that a stream is open on. */
bool twin_file_is_stream(const char *path, FILE *stream);

/* Whether something other than a folder is there. */
bool twin_file_exists(const char *path);
bool twin_folder_exists(const char *path);

enum {
    TWIN_FOLDER_PRIVATE = 0700
};

/* Makes the folder and its missing parents, with `mode` less the umask. */
twin_status twin_folder_create(const char *path, unsigned mode);

/* $TMPDIR or /tmp, and a new private folder in it. */
const char *twin_folder_for_temporaries(void);
twin_status twin_folder_create_temporary(twin_arena *arena, const char **out);

/* Removes a folder with all that it holds, as far as it can. Links are not followed. */
void twin_folder_remove(const char *path);

/* The paths of the entries whose names end in `suffix`, sorted, without the hidden ones. */
twin_status twin_folder_list(twin_arena *arena, const char *path, const char *suffix,
                             const char ***paths, size_t *count);

/* The same in the file system's own order. */
twin_status twin_folder_list_unsorted(twin_arena *arena, const char *path, const char *suffix,
                                      const char ***paths, size_t *count);

/* By their bytes, whatever the locale. */
void twin_paths_sort(const char **paths, size_t count);

/* These two fail as the arena does. An absolute `name`, or the folder "" or ".", gives `name`. */
char *twin_path_join(twin_arena *arena, const char *folder, const char *name);

/* "a/b" for "a/b/c", "." for "c" and "/" for "/c". */
char *twin_path_folder(twin_arena *arena, const char *path);

/* What follows the last slash. */
const char *twin_path_name(const char *path);
bool twin_path_has_suffix(const char *path, const char *suffix);

/* Whether its extension is one of a run such as ".jpg.jpeg", whatever the case. */
bool twin_path_has_extension(const char *path, const char *extensions);

#endif
