/* Files, folders and paths. */
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

Test(file, is_replaced_whole_and_read_within_a_limit)
{
    twin_scratch scratch = twin_scratch_create();
    twin_scratch_write(&scratch, "a", "the old text");
    const char *path = twin_scratch_write(&scratch, "a", "new"), *bytes;
    size_t length;
    TWIN_ASSERT_OK(twin_file_load(&scratch.arena, path, 3, &bytes, &length));
    cr_assert(length == 3 && strcmp(bytes, "new") == 0);
    TWIN_ASSERT_FAILS(twin_file_load(&scratch.arena, path, 2, &bytes, &length), TWIN_ERR_IO,
                      "limit of 2 bytes");
    TWIN_ASSERT_FAILS(twin_file_load(&scratch.arena, "/dev/zero", 99, &bytes, &length), TWIN_ERR_IO,
                      "limit of 99 bytes");
    TWIN_ASSERT_FAILS(twin_file_load(&scratch.arena, scratch.path, 99, &bytes, &length),
                      TWIN_ERR_IO, "Is a directory");
    TWIN_ASSERT_FAILS(twin_file_write(twin_scratch_path(&scratch, "no/b"), "", 0), TWIN_ERR_IO,
                      "no/b: No such file");
    twin_scratch_destroy(&scratch);
}

Test(folder, is_made_with_its_parents_and_listed_in_order)
{
    twin_scratch scratch = twin_scratch_create();
    const char *folder = twin_scratch_path(&scratch, "x//y/"), **paths;
    TWIN_ASSERT_OK(twin_folder_create(folder, 0700));
    TWIN_ASSERT_OK(twin_folder_create(folder, 0700));
    const char *file = twin_scratch_write(&scratch, "x/y/b.json", "");
    twin_scratch_write(&scratch, "x/y/a.json", "");
    twin_scratch_write(&scratch, "x/y/.hidden.json", "");
    twin_scratch_write(&scratch, "x/y/a.cl", "");
    size_t count;
    TWIN_ASSERT_OK(twin_folder_list(&scratch.arena, folder, ".json", &paths, &count));
    cr_assert_eq(count, 2);
    cr_assert_str_eq(twin_path_name(paths[0]), "a.json");
    cr_assert_str_eq(twin_path_name(paths[1]), "b.json");
    TWIN_ASSERT_FAILS(twin_folder_create(file, 0700), TWIN_ERR_IO, "a file has that name");
    twin_scratch_destroy(&scratch);
}

Test(path, splits_and_joins)
{
    twin_arena arena = {0};
    cr_assert_str_eq(twin_path_folder(&arena, "a/b//c"), "a/b");
    cr_assert_str_eq(twin_path_folder(&arena, "c"), ".");
    cr_assert_str_eq(twin_path_folder(&arena, "/c"), "/");
    cr_assert_str_eq(twin_path_join(&arena, "/", "c"), "/c");
    cr_assert_str_eq(twin_path_join(&arena, ".", "c"), "c");
    cr_assert_str_eq(twin_path_join(&arena, "a", "/c"), "/c");
    twin_arena_release(&arena);
}
