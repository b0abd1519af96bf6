/* Putting the files of a stored case on disk. A source or a buffer does not show who wrote it, so
 * it counts as an earlier output only where the case file beside it is one. */
#include "core/file.h"
#include "diffcheck/case/store.h"

#include <string.h>

/* Checks the case file, and gives the kind that its other files have. */
static twin_status check_case_file(twin_arena *arena, const twin_store_target *target,
                                   twin_output_kind *part_kind)
{
    const char *name = twin_arena_format(arena, "%s.json", target->name);
    const char *path = twin_path_join(arena, target->folder, name);
    *part_kind = twin_file_stat(path).size ? TWIN_OUTPUT_OWN_PART : TWIN_OUTPUT_CASE_PART;
    return twin_output_check(target->files, target->kind, path, NULL, 0);
}

twin_status twin_store_write(twin_arena *arena, const twin_store_target *target,
                             const twin_source_file *files, size_t count)
{
    twin_output_kind kind;
    twin_status status = check_case_file(arena, target, &kind);
    for (size_t i = 0; i + 1 < count && status == TWIN_OK; i++) {
        status = twin_output_check(target->files, kind,
                                   twin_path_join(arena, target->folder, files[i].name),
                                   files[i].text, files[i].length);
    }
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        const char *path = twin_path_join(arena, target->folder, files[i].name);
        status = twin_folder_create(twin_path_folder(arena, path), TWIN_FOLDER_PRIVATE);
        if (status == TWIN_OK) {
            status = twin_output_write(target->files, i + 1 < count ? kind : target->kind, path,
                                       files[i].text, files[i].length);
        }
    }
    return status;
}

static twin_status check_tree(twin_arena *arena, const twin_store_target *target,
                              twin_output_kind kind, const char *path)
{
    if (!twin_folder_exists(path)) {
        return twin_output_check(target->files, kind, path, NULL, 0);
    }
    const char **paths = NULL;
    size_t count = 0;
    twin_status status = twin_folder_list(arena, path, "", &paths, &count);
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = check_tree(arena, target, kind, paths[i]);
    }
    return status;
}

twin_status twin_store_check(twin_arena *arena, const twin_store_target *target)
{
    static const char *const suffixes[] = {".cl", ".bin", ".unset", ".include", ".step1", ".step2"};
    const char *prefix = twin_arena_format(arena, "%s.", target->name);
    const char **paths = NULL;
    size_t count = 0;
    twin_output_kind kind;
    twin_status status = check_case_file(arena, target, &kind);
    if (status == TWIN_OK && twin_folder_exists(target->folder)) {
        status = twin_folder_list(arena, target->folder, "", &paths, &count);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < TWIN_COUNT(suffixes) && status == TWIN_OK; j++) {
            if (strncmp(twin_path_name(paths[i]), prefix, strlen(prefix)) == 0 &&
                twin_path_has_suffix(paths[i], suffixes[j])) {
                status = check_tree(arena, target, kind, paths[i]);
            }
        }
    }
    return status;
}
