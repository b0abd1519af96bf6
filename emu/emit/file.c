/* Puts a kernel and its support code together as one C file. */
#include "emu/emit/writer.h"

#include "core/os/thread.h"

#define WORKING_MEMORY_LIMIT ((size_t)4 << 30)

typedef struct guarded {
    twin_arena *arena;
    void (*work)(twin_arena *arena, void *context);
    void *context;
} guarded;

static twin_status run_guarded(void *context)
{
    const guarded *g = context;
    jmp_buf escape;
    g->arena->escape = &escape;
    g->arena->limit = WORKING_MEMORY_LIMIT;
    twin_status status = (twin_status)setjmp(escape);
    if (status == TWIN_OK) {
        g->work(g->arena, g->context);
    }
    g->arena->escape = NULL;
    return status;
}

/* No function calls itself, so even inlined code is nested no deeper than there are instructions.
 */
twin_status twin_emit_guarded(twin_arena *arena, const twin_ir_module *module,
                              void (*work)(twin_arena *arena, void *context), void *context)
{
    uint64_t instructions = 0;
    for (size_t i = 0; i < module->func_count; i++) {
        instructions += module->funcs[i]->inst_count;
    }
    return twin_os_call_deep(instructions, run_guarded, &(guarded){arena, work, context});
}

void twin_emit_input_make(twin_emit_input *out, twin_arena *arena, const twin_ir_module *module)
{
    *out = (twin_emit_input){.module = module,
                             .traits = twin_traits_for_lanes(arena, module),
                             .stripping = TWIN_STRIP_ALL};
    twin_statics_place(&out->statics, arena, module);
}

/* Each header of primitives is guarded, so the first that suits the C compiler's target is used. */
static void write_lanes_support(twin_c_writer *w)
{
    twin_write(w, "#define TW_LANES %u", w->lanes);
    for (size_t i = 0; i < w->element_count; i++) {
        twin_write(w, "#define TW_USES_%s", w->elements[i]);
    }
    twin_write_support(w->out, "vectors.h");
    if (w->lanes > 4) {
        twin_write_support(w->out, w->lanes == 8 ? "lanes_avx2.h" : "lanes_avx512.h");
    }
    twin_write_support(w->out, "lanes_portable.h");
    twin_write_support(w->out, "lanes_values.h");
    twin_write_support(w->out, "lanes_elements.h");
    twin_write_support(w->out, "lanes_memory.h");
}

static void write_own_maths(twin_c_writer *w, const char *preparation)
{
    if (w->uses_own_floats || w->uses_own_doubles) {
        twin_write_support(w->out, preparation);
    }
    if (w->uses_own_floats) {
        twin_write_support(w->out, "elementary.h");
    }
    if (w->uses_own_doubles) {
        twin_write_support(w->out, "elementary_double.h");
    }
}

void twin_write_shared_support(twin_text *out)
{
    twin_write_support(out, "abi.h");
    twin_write_support(out, "group.h");
    twin_write_support(out, "half.h");
}

void twin_write_isa_support(twin_c_writer *w)
{
    twin_write_support(w->out, "scalar.h");
    if (w->lanes) {
        write_lanes_support(w);
    }
    if (w->uses_maths) {
        twin_write_support(w->out, "maths.h");
    }
    write_own_maths(w, "elementary_scalar.h");
    if (w->lanes) {
        write_own_maths(w, "elementary_lanes.h");
    }
}

void twin_write_head(twin_c_writer *w, size_t start)
{
    size_t middle = w->out->length;
    twin_write_shared_support(w->out);
    if (w->input->is_monitored) {
        twin_write_support(w->out, "monitor.h");
    }
    twin_write_isa_support(w);
    twin_write_rotate(w, start, middle);
}

void twin_emit_kernel(twin_text *out, twin_arena *arena, const twin_emit_input *input,
                      size_t kernel, const twin_grid *grid)
{
    twin_c_writer w;
    size_t start = out->length;
    const twin_ir_func *entry = input->module->kernels[kernel].entry;
    twin_c_writer_start(&w, arena, input, out);
    if (grid->lanes) {
        twin_write_lanes(&w, entry, grid, TWIN_CODE_SYMBOL, "");
    } else {
        twin_write_plain(&w, entry, TWIN_CODE_SYMBOL, "");
    }
    twin_write_head(&w, start);
}
