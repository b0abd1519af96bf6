/* Makes constants of the images' formats, so that only one conversion of texels is left.
 *   before:  image_info(in, "channel_order")
 *   after:   0x10B5 */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

#include <string.h>

typedef struct fixer {
    twin_ir_rewriter base;
    const twin_fixed_image *images;
} fixer;

static twin_ir_inst *fix(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    const twin_fixed_image *images = ((fixer *)rewriter)->images;
    if (inst->op != TWIN_IR_IMAGE_INFO || inst->args[0]->op != TWIN_IR_PARAM) {
        return twin_rewrite_keep(rewriter, inst);
    }
    bool order = strcmp(inst->text, "channel_order") == 0;
    bool type = strcmp(inst->text, "channel_type") == 0;
    for (size_t i = 0; (order || type) && i < TWIN_FIXED_IMAGES; i++) {
        if (images[i].channel_order && images[i].param == inst->args[0]->bits) {
            return twin_ir_const(&rewriter->b, inst->type,
                                 order ? images[i].channel_order : images[i].channel_type);
        }
    }
    return twin_rewrite_keep(rewriter, inst);
}

void twin_images_fix(twin_fixed_image out[TWIN_FIXED_IMAGES], const twin_call *call)
{
    size_t count = 0;
    for (uint32_t i = 0; i < call->arg_count && count < TWIN_FIXED_IMAGES; i++) {
        const twin_image_layout *image = &call->args[i].image;
        if (call->args[i].kind == TWIN_PARAM_IMAGE) {
            out[count++] = (twin_fixed_image){i, image->channel_order, image->channel_type};
        }
    }
}

void twin_pass_image_formats(twin_arena *arena, twin_ir_func *func, const twin_warp *warp)
{
    twin_rewrite(&(fixer){.images = warp->images}.base, arena, func, fix, __func__);
}

bool twin_converts_texels(const twin_ir_func *func)
{
    static const char prefix[] = "__any_texel_";
    return func->builtin && strncmp(func->name, prefix, sizeof prefix - 1) == 0;
}

static void note_converter(twin_ir_inst *inst, void *found)
{
    *(bool *)found |= inst->op == TWIN_IR_CALL && twin_converts_texels(inst->callee);
}

bool twin_calls_texel_converter(const twin_ir_func *func)
{
    bool found = false;
    twin_ir_walk(&func->body, note_converter, &found);
    return found;
}
