/* What the analysis makes of each spelling of a compare-and-swap loop in cas.txt. */
#include "core/file.h"
#include "emu/emit/emit.h"
#include "emu/module/module.h"
#include "emu/passes/rewrite.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <string.h>

static const char preamble[] =
    "#define CAS(a, b) atomic_cmpxchg(p, a, b)\n"
    "#define ADD(a) as_uint(as_float(a) + x)\n"
    "#define MIX h = (h ^ h >> 7) * 31 + 1;\n"
    "uint hash(uint h) { MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX return h; }\n"
    "float add(volatile global float *f, float x) { for (;;) { float old = *f;\n"
    "  if (atomic_cmpxchg((volatile global int *)f, as_int(old), as_int(old + x)) == as_int(old))\n"
    "    return old; } }\n"
    "kernel void k(volatile global uint *p, global uint *out, float x, uint v, int n) {\n"
    "  volatile global float *f = (volatile global float *)p; int i = get_global_id(0);\n";

typedef struct summary {
    const twin_ir_module *module;
    const twin_cas_facts *facts;
    bool races, is_atomic;
    twin_cas_kind kind;
} summary;

static void summarise(twin_ir_inst *inst, void *context)
{
    summary *s = context;
    const twin_cas_facts *facts = &s->facts[inst->id];
    s->races |= inst->op == TWIN_IR_LOAD && twin_inst_is_shared_volatile(inst) && !facts->is_guess;
    s->is_atomic |= facts->swap != NULL;
    s->kind = inst->op == TWIN_IR_ATOMIC_CMPXCHG ? facts->kind : s->kind;
}

static void analyse(twin_arena *arena, void *context)
{
    summary *s = context;
    const twin_traits *traits = twin_traits_find(arena, s->module);
    twin_ir_func *func =
        twin_pass_inline(arena, s->module->kernels[0].entry, traits, TWIN_INLINE_CHECKED);
    s->facts = twin_passes_find_cas(arena, func, traits);
    twin_ir_walk(&func->body, summarise, s);
}

static void expect(const char *wanted, const char *body)
{
    static const char *const kinds[] = {"other", "exact", "sum"};
    twin_arena arena = {0};
    twin_profile profile;
    twin_module *module;
    const char *text = twin_arena_format(&arena, "%s%s }", preamble, body);
    const twin_source_file file = {"k.cl", text, strlen(text)};
    const twin_source_unit unit = {.files = &file, .file_count = 1, .options = "-cl-std=CL3.0"};
    twin_emu_profile(&profile);
    TWIN_ASSERT_OK(twin_module_create(&module, &(twin_source){&unit, 1}, &profile, NULL));
    summary s = {.module = twin_module_ir(module)};
    TWIN_ASSERT_OK(twin_emit_guarded(&arena, s.module, analyse, &s));
    const char *got = twin_arena_format(&arena, "%s %s%s", s.races ? "race" : "clean",
                                        kinds[s.kind], s.is_atomic ? " atomic" : "");
    cr_expect_str_eq(got, wanted, "`%s`, not `%s`: %s", got, wanted, body);
    twin_module_destroy(module);
    twin_arena_release(&arena);
}

Test(cas, each_spelling_is_understood_or_refused)
{
    twin_text table = {0};
    size_t count = 0;
    TWIN_ASSERT_OK(
        twin_file_read(&table, TWIN_SOURCE_DIR "/tests/unit/emu/analysis/cas.txt", UINT32_MAX));
    for (char *paragraph = table.data, *end; paragraph; paragraph = end ? end + 2 : NULL) {
        end = strstr(paragraph, "\n\n");
        if (end) {
            *end = '\0';
        }
        if (*paragraph != '#') {
            char *body = strchr(paragraph, '\n');
            *body = '\0';
            expect(paragraph, body + 1);
            count++;
        }
    }
    cr_assert_gt(count, 50);
    twin_text_release(&table);
}
