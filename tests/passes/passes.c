/* Each pass, on the kernel NAME.cl, against the IR before and after it in NAME.ir.
 *
 * A kernel's first line is `// passes: A B C`. All but the last prepare the input for the last.
 * With CLTWIN_UPDATE_EXPECTED=1, the .ir files are written instead of compared. */
#include "core/file.h"
#include "emu/emit/emit.h"
#include "emu/module/module.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

typedef struct job {
    const twin_ir_module *module;
    const char *passes; /* to the end of the line */
    twin_text ir;
} job;

static const twin_warp warp = {.lanes = 4,
                               .columns = 1,
                               .rows = 1,
                               .local = {8, 2, 1},
                               .images = {{.channel_order = 0x10B5, .channel_type = 0x10DE}}};

/* `name` ends at white space. */
static twin_ir_func *apply(twin_arena *arena, const char *name, twin_ir_func *func,
                           const twin_traits *traits)
{
    const char *word = twin_arena_string(arena, name, strcspn(name, " \n"));
#define PASS(pass, ...)                                                                            \
    if (strcmp(word, #pass) == 0) {                                                                \
        twin_pass_##pass(__VA_ARGS__);                                                             \
        return func;                                                                               \
    }
    PASS(cas_to_atomic, arena, func, traits)
    PASS(flatten, arena, func)
    PASS(hoist, arena, func)
    PASS(hoist_loads, arena, func)
    PASS(image_formats, arena, func, &warp)
    PASS(merge_accesses, arena, func, &warp)
    PASS(ndrange, arena, func, &warp)
    PASS(pointers_to_offsets, arena, func)
    PASS(promote, arena, func)
    PASS(propagate_copies, arena, func)
    PASS(reconverge, arena, func)
    PASS(remove_dead_code, arena, func, TWIN_REMOVE_LOADS)
    PASS(scalarize, arena, func)
    PASS(simplify, arena, func)
    PASS(split_addresses, arena, func)
    PASS(strip_annotations, arena, func, TWIN_STRIP_ALL)
    PASS(structure_gotos, arena, func)
    PASS(unroll, arena, func)
    PASS(unroll_unit_stride, arena, func, &warp, true)
    PASS(widen_privates, arena, func, twin_warp_items(&warp))
#undef PASS
    if (strcmp(word, "tidy") == 0) {
        for (int round = 0; round < 2; round++) {
            twin_pass_promote(arena, func);
            twin_pass_simplify(arena, func);
            twin_pass_remove_dead_code(arena, func, TWIN_REMOVE_LOADS);
        }
        return func;
    }
    if (strcmp(word, "inline") != 0) {
        twin_arena_escape(arena, twin_fail(TWIN_ERR_ARGUMENT, "there is no pass `%s`", word));
    }
    return twin_pass_inline(arena, func, traits, TWIN_INLINE_LANES);
}

static void renumber(twin_ir_inst *inst, void *next)
{
    inst->id = (*(uint32_t *)next)++;
}

/* Numbers the values in the order of the text, so that a change shows only where it is made. */
static void print_after(twin_arena *arena, job *j, const char *end)
{
    const twin_traits *traits = twin_traits_find(arena, j->module);
    twin_ir_func *func = twin_pass_inline(arena, j->module->kernels[0].entry,
                                          TWIN_NEW_ARRAY(arena, twin_traits, j->module->func_count),
                                          TWIN_INLINE_GROUPED);
    for (const char *name = j->passes; name < end; name += strcspn(name, " \n") + 1) {
        func = apply(arena, name, func, traits);
    }
    uint32_t next = (uint32_t)func->param_count;
    twin_ir_walk(&func->body, renumber, &next);
    twin_ir_print(func, &j->ir);
}

static void run(twin_arena *arena, void *context)
{
    job *j = context;
    const char *end = strchr(j->passes, '\n'), *last = end;
    while (last[-1] != ' ') {
        last--;
    }
    twin_text_add(&j->ir, "before:\n");
    print_after(arena, j, last);
    twin_text_add(&j->ir, "\nafter:\n");
    print_after(arena, j, end);
}

static void check(twin_arena *arena, const char *path)
{
    static const char heading[] = "// passes: ";
    twin_source_file file = {.name = path};
    TWIN_ASSERT_OK(twin_file_load(arena, path, UINT32_MAX, &file.text, &file.length));
    cr_assert(strstr(file.text, heading) == file.text, "%s", path);
    twin_profile profile;
    twin_module *module;
    twin_emu_profile(&profile);
    const twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    TWIN_ASSERT_OK(twin_module_create(&module, &(twin_source){&unit, 1}, &profile, NULL));

    twin_arena scratch = {0};
    job j = {.module = twin_module_ir(module), .passes = file.text + strlen(heading)};
    TWIN_ASSERT_OK(twin_emit_guarded(&scratch, j.module, run, &j));
    twin_source_file expected = {
        .name = twin_arena_format(arena, "%.*s.ir", (int)(strlen(path) - strlen(".cl")), path)};
    if (getenv("CLTWIN_UPDATE_EXPECTED")) {
        TWIN_ASSERT_OK(twin_file_write(expected.name, j.ir.data, j.ir.length));
    }
    TWIN_ASSERT_OK(
        twin_file_load(arena, expected.name, UINT32_MAX, &expected.text, &expected.length));
    cr_expect_str_eq(j.ir.data, expected.text, "not as in %s:\n%s", expected.name, j.ir.data);
    twin_text_release(&j.ir);
    twin_arena_release(&scratch);
    twin_module_destroy(module);
}

Test(passes, each_gives_the_expected_ir)
{
    twin_arena arena = {0};
    glob_t kernels;
    cr_assert_eq(glob(TWIN_SOURCE_DIR "/tests/passes/*.cl", 0, NULL, &kernels), 0);
    for (size_t i = 0; i < kernels.gl_pathc; i++) {
        check(&arena, kernels.gl_pathv[i]);
    }
    globfree(&kernels);
    twin_arena_release(&arena);
}
