/* Running the preprocessor from a test. */
#include "tests/unit/emu/front/pp/run.h"

#include "core/file.h"
#include "core/os/process.h"
#include "emu/emu.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static pp_result result;
static twin_arena paths;
static char *folder;

static void release_result(void)
{
    twin_arena_release(&result.arena);
    twin_text_release(&result.log);
    twin_text_release(&result.spelled);
    result = (pp_result){.lexicon.arena = &result.arena};
}

static void preprocess(const twin_source_unit *unit, const twin_profile *target)
{
    twin_diag diag = {.lexicon = &result.lexicon, .log = &result.log};
    twin_build_options options;
    result.status = twin_build_options_parse(&options, &result.arena, unit->options);
    if (result.status != TWIN_OK) {
        return;
    }
    twin_preprocess_unit(&result.tokens, &diag, unit, &options, target);
    result.first = result.tokens.items + result.tokens.user_start;
    for (const twin_token *token = result.first; token->kind != TWIN_TOKEN_END; token++) {
        twin_text_add(&result.spelled, token == result.first ? "" : " ");
        twin_text_append(&result.spelled, token->text, token->length);
    }
}

const pp_result *pp_run_unit(const twin_source_unit *unit, const twin_profile *target)
{
    static jmp_buf escape;
    twin_profile own;
    twin_emu_profile(&own);
    release_result();
    result.arena.escape = &escape;
    const int failure = setjmp(escape);
    if (failure) {
        result.status = (twin_status)failure;
    } else {
        preprocess(unit, target ? target : &own);
    }
    return &result;
}

const pp_result *pp_run(const char *text, const char *options)
{
    const twin_source_file file = {"k.cl", text, strlen(text)};
    return pp_run_unit(&(twin_source_unit){&file, 1, .options = options}, NULL);
}

void pp_expect(const char *text, const char *options, const char *spelled)
{
    cr_assert_eq(pp_run(text, options)->status, TWIN_OK, "%s", twin_last_error());
    cr_expect_str_eq(twin_text_string(&result.spelled), spelled, "got `%s`, not `%s`",
                     twin_text_string(&result.spelled), spelled);
}

void pp_expect_error(const char *text, const char *part_of_message)
{
    cr_assert_eq(pp_run(text, "")->status, TWIN_ERR_SOURCE, "accepted: %.200s", text);
    cr_expect_not_null(strstr(twin_last_error(), part_of_message), "%s", twin_last_error());
}

const char *pp_folder(void)
{
    if (!folder) {
        folder = twin_arena_format(&paths, "/tmp/cltwin test-XXXXXX");
        cr_assert_not_null(mkdtemp(folder));
    }
    return folder;
}

const char *pp_write(const char *name, const char *text)
{
    const char *path = twin_path_join(&paths, pp_folder(), name);
    cr_assert_eq(twin_folder_create(twin_path_folder(&paths, path), 0700), TWIN_OK);
    cr_assert_eq(twin_file_write(path, text, strlen(text)), TWIN_OK);
    return path;
}

void pp_clean_up(void)
{
    int exit_code;
    if (folder) {
        twin_process_run((const char *[]){"rm", "-rf", folder, NULL}, 0, NULL, &exit_code);
    }
    twin_arena_release(&paths);
    release_result();
}
