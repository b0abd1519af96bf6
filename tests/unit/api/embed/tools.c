/* Running build tools in a scratch folder. */
#include "tests/unit/api/embed/tools.h"

#include "core/os/process.h"
#include "tests/tools/support/harness.h"

#include <unistd.h>

static twin_scratch scratch;

void tools_set_up(void)
{
    scratch = twin_scratch_create();
    cr_assert_eq(chdir(scratch.path), 0);
}

void tools_tear_down(void)
{
    twin_scratch_destroy(&scratch);
}

void tools_write(const char *path, const char *text)
{
    TWIN_ASSERT_OK(twin_folder_create(twin_path_folder(&scratch.arena, path), 0700));
    twin_scratch_write(&scratch, path, text);
}

const char *tools_read(const char *path)
{
    const char *text;
    size_t length;
    TWIN_ASSERT_OK(twin_file_load(&scratch.arena, path, 1 << 20, &text, &length));
    return text;
}

const char *tools_run(int status, const char *const *argv)
{
    twin_text output = {0};
    int code;
    TWIN_ASSERT_OK(twin_process_run(argv, 300, &output, &code));
    const char *printed = twin_arena_format(&scratch.arena, "%s", twin_text_string(&output));
    twin_text_release(&output);
    cr_assert_eq(code, status, "%s gave %d: %s", argv[0], code, printed);
    return printed;
}

void tools_expect(const char *text, const char *words)
{
    cr_assert(strstr(text, words), "no \"%s\" in:\n%s", words, text);
}
