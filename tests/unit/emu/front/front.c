/* Taking a test's source through the front end, and through Clang. */
#include "tests/unit/emu/front/front.h"

#include "core/os/process.h"

#include <criterion/criterion.h>
#include <string.h>

twin_profile front_target(uint32_t address_bits)
{
    twin_profile target;
    twin_emu_profile(&target);
    target.address_bits = address_bits;
    return target;
}

twin_status front_build(const char *text, const char *options, const twin_profile *target)
{
    const twin_source_file file = {"k.cl", text, strlen(text)};
    const twin_source_unit unit = {.files = &file, .file_count = 1, .options = options};
    twin_module *module;
    const twin_status status = twin_module_create(&module, &(twin_source){&unit, 1}, target, NULL);
    twin_module_destroy(module);
    return status;
}

const twin_unit *front_parse(twin_arena *arena, front_parser *parser, const char *text,
                             const char *options, const twin_profile *target)
{
    jmp_buf escape;
    arena->escape = &escape;
    if (setjmp(escape)) {
        cr_assert_fail("%s", twin_last_error());
    }
    const twin_source_file file = {"k.cl", text, strlen(text)};
    const twin_source_unit source = {.files = &file, .file_count = 1, .options = options};
    twin_lexicon lexicon = {.arena = arena};
    twin_diag diag = {.lexicon = &lexicon};
    twin_build_options parsed;
    twin_tokens tokens, builtins;
    cr_assert_eq(twin_build_options_parse(&parsed, arena, options), TWIN_OK);
    twin_preprocess_unit(&tokens, &diag, &source, &parsed, target);
    twin_preprocess_builtins(&builtins, &diag, &parsed, target);
    const twin_unit *unit = parser(&diag, &tokens, &builtins, &parsed, target);
    arena->escape = NULL;
    return unit;
}

/* -cc1 takes all the files in one process, where the driver would start one for each. */
void front_clang(const char *const *paths, size_t count, const char *option, uint32_t address_bits,
                 twin_text *errors)
{
    const char *const fixed[] = {"clang",
                                 "-cc1",
                                 "-triple",
                                 address_bits == 32 ? "spir" : "spir64",
                                 "-fsyntax-only",
                                 "-w",
                                 "-fno-caret-diagnostics",
                                 "-finclude-default-header",
                                 "-fdeclare-opencl-builtins",
                                 option ? option : "-cl-std=CL1.2"};
    twin_arena arena = {0};
    const char **argv = TWIN_NEW_ARRAY(&arena, const char *, TWIN_COUNT(fixed) + count + 1);
    memcpy((void *)argv, (const void *)fixed, sizeof fixed);
    memcpy((void *)(argv + TWIN_COUNT(fixed)), (const void *)paths, count * sizeof *paths);
    int exit_code;
    const twin_status status = twin_process_run(argv, 120, errors, &exit_code);
    twin_arena_release(&arena);
    if (status == TWIN_ERR_IO) {
        cr_skip_test("clang is not installed");
    }
    cr_assert(status == TWIN_OK && exit_code <= 1, "%s", twin_text_string(errors));
}
