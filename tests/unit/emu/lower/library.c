/* Every overload of every built-in function becomes sound IR. */
#include "emu/emu.h"
#include "emu/front/parse.h"
#include "emu/lower/lower.h"

#include <criterion/criterion.h>

/* Only what a kernel reaches is lowered, so each function with a body stands in as one. */
static size_t lower_library(twin_arena *arena, const twin_profile *target)
{
    twin_source_file file = {"empty.cl", "", 0};
    twin_source_unit source = {.files = &file, .file_count = 1, .options = "-cl-std=CL3.0"};
    twin_lexicon lexicon = {.arena = arena};
    twin_parsed_unit unit = {.diag = {.lexicon = &lexicon}};
    twin_tokens tokens;
    twin_tokens builtins;
    cr_assert_eq(twin_build_options_parse(&unit.options, arena, source.options), TWIN_OK);
    twin_preprocess_unit(&tokens, &unit.diag, &source, &unit.options, target);
    twin_preprocess_builtins(&builtins, &unit.diag, &unit.options, target);
    twin_unit *tree = twin_parse_library(&unit.diag, &tokens, &builtins, &unit.options, target);
    for (size_t i = 0; i < tree->function_count; i++) {
        if (tree->functions[i]->body) {
            TWIN_PUSH(arena, tree->kernels, tree->kernel_count, tree->functions[i]);
        }
    }
    unit.tree = tree;
    return twin_lower_program(arena, &unit, 1, target)->func_count;
}

Test(library, every_overload_passes_the_verifier)
{
    static twin_arena arena;
    twin_profile target;
    jmp_buf escape;
    twin_emu_profile(&target);
    arena.escape = &escape;
    if (setjmp(escape)) {
        cr_assert_fail("%s", twin_last_error());
    }
    cr_assert_gt(lower_library(&arena, &target), 10000);
    twin_arena_release(&arena);
}
