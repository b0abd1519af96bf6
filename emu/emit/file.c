/* Puts a kernel and its support code together as one C file. */
#include "emu/emit/file.h"

void twin_emit_input_make(twin_emit_input *out, twin_arena *arena, const twin_ir_module *module)
{
    *out = (twin_emit_input){.module = module, .traits = twin_traits_find(arena, module)};
    twin_statics_place(&out->statics, arena, module);
}

void twin_write_head(twin_writer *w, size_t start, uint32_t lanes)
{
    size_t middle = w->out->length;
    twin_write_support(w->out, "abi.h");
    twin_write_support(w->out, "group.h");
    twin_write_support(w->out, "scalar.h");
    if (w->uses_maths) {
        twin_write_support(w->out, "maths.h");
    }
    (void)lanes;
    twin_write_rotate(w, start, middle);
}

void twin_emit_kernel(twin_text *out, twin_arena *arena, const twin_emit_input *input,
                      size_t kernel, const twin_warp *warp)
{
    twin_writer w;
    size_t start = out->length;
    const twin_ir_func *entry = input->module->kernels[kernel].entry;
    twin_writer_start(&w, arena, input, out);
    twin_write_plain(&w, entry, TWIN_CODE_SYMBOL, "");
    twin_write_head(&w, start, warp ? warp->lanes : 0);
}
