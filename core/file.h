/* Whole files, folders and paths. Failures are TWIN_ERR_IO, and name the path and the cause. */
#ifndef TWIN_CORE_FILE_H
#define TWIN_CORE_FILE_H

#include "core/arena.h"
#include "core/text.h"

/* Appends the file's bytes. One of more than `limit` bytes is refused. */
twin_status twin_file_read(twin_text *out, const char *path, uint64_t limit);

/* Likewise, into an arena. The bytes are followed by a NUL that `length` does not count. */
twin_status twin_file_load(twin_arena *arena, const char *path, uint64_t limit, const char **bytes,
                           size_t *length);

/* Others see the old file or the whole new one, never a part. What is not a regular file, such as
 * /dev/stdout, is written in place. */
twin_status twin_file_write(const char *path, const void *bytes, size_t length);

/* Whether something other than a folder is there. */
bool twin_file_exists(const char *path);
bool twin_folder_exists(const char *path);

/* Whether both lead to one file that exists. */
bool twin_file_is_same(const char *a, const char *b);

/* Makes the folder and its missing parents, with `mode` less the umask. */
twin_status twin_folder_create(const char *path, unsigned mode);

/* A new private folder under $TMPDIR or /tmp. */
twin_status twin_folder_create_temporary(twin_arena *arena, const char **out);

/* Removes a folder with all that it holds, as far as it can. Links are not followed. */
void twin_folder_remove(const char *path);

/* The paths of the entries whose names end in `suffix`, sorted, without the hidden ones. */
twin_status twin_folder_list(twin_arena *arena, const char *path, const char *suffix,
                             const char ***paths, size_t *count);

/* These two fail as the arena does. An absolute `name`, or the folder "" or ".", gives `name`. */
char *twin_path_join(twin_arena *arena, const char *folder, const char *name);

/* "a/b" for "a/b/c", "." for "c" and "/" for "/c". */
char *twin_path_folder(twin_arena *arena, const char *path);

/* What follows the last slash. */
const char *twin_path_name(const char *path);
bool twin_path_has_suffix(const char *path, const char *suffix);

#endif
