/* A temporary folder for a test, and a check of error messages. Needs nothing but twin_core. */
#ifndef TWIN_TESTS_SUPPORT_SCRATCH_H
#define TWIN_TESTS_SUPPORT_SCRATCH_H

#include "core/file.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The call fails with that status, and its message contains `words`. */
#define TWIN_ASSERT_FAILS(call, status, words)                                                     \
    do {                                                                                           \
        twin_status got_ = (call);                                                                 \
        cr_assert_eq(got_, status, "status %d: %s", got_, twin_last_error());                      \
        cr_assert(strstr(twin_last_error(), words), "no \"%s\" in: %s", words, twin_last_error()); \
    } while (0)

typedef struct twin_scratch {
    twin_arena arena;
    char path[64]; /* has a space in it, as users' folders do */
} twin_scratch;

static inline twin_scratch twin_scratch_create(void)
{
    twin_scratch scratch = {.path = "/tmp/cltwin test XXXXXX"};
    cr_assert_not_null(mkdtemp(scratch.path));
    return scratch;
}

static inline const char *twin_scratch_path(twin_scratch *scratch, const char *name)
{
    return twin_path_join(&scratch->arena, scratch->path, name);
}

/* Returns the file's path. */
static inline const char *twin_scratch_write(twin_scratch *scratch, const char *name,
                                             const char *text)
{
    const char *path = twin_scratch_path(scratch, name);
    cr_assert_eq(twin_file_write(path, text, strlen(text)), TWIN_OK, "%s", twin_last_error());
    return path;
}

static inline void twin_scratch_destroy(twin_scratch *scratch)
{
    twin_folder_remove(scratch->path);
    twin_arena_release(&scratch->arena);
}

#endif
