/* The IR as text, for people and tests.
 *
 *   func scale(%0 ptr out) {
 *     %2 = global_id u64 u32:0
 *     if %5 {
 *       store %7, f32:1.5 [global align 4]
 *     }
 *   }
 */
#include "emu/ir/ir.h"

#include <inttypes.h>
#include <string.h>

static void print_constant(const twin_ir_inst *constant, twin_text *out)
{
    twin_text_format(out, "%s:", twin_ir_type_name(constant->type));
    if (constant->type == TWIN_IR_F32) {
        uint32_t bits = (uint32_t)constant->bits;
        float value;
        memcpy(&value, &bits, sizeof value);
        twin_text_format(out, "%.9g", (double)value);
    } else if (constant->type == TWIN_IR_F64) {
        double value;
        memcpy(&value, &constant->bits, sizeof value);
        twin_text_format(out, "%.17g", value);
    } else if (constant->type == TWIN_IR_F16 || constant->bits > UINT16_MAX) {
        twin_text_format(out, "0x%" PRIx64, constant->bits);
    } else {
        twin_text_format(out, "%" PRIu64, constant->bits);
    }
}

static void print_var(const twin_ir_var *var, twin_text *out)
{
    twin_text_format(out, "$%s.%" PRIu32, var->name ? var->name : "", var->id);
}

static void print_object(const twin_ir_object *object, twin_text *out)
{
    twin_text_format(out, "%s @%s.%" PRIu32, twin_space_name(object->space),
                     object->name ? object->name : "", object->id);
}

/* What an instruction names besides its operands. */
static void print_subject(const twin_ir_inst *inst, twin_text *out)
{
    switch (inst->op) {
    case TWIN_IR_GET:
    case TWIN_IR_SET:
        twin_text_add(out, " ");
        print_var(inst->var, out);
        break;
    case TWIN_IR_ADDR:
    case TWIN_IR_DECLARE:
        twin_text_add(out, " ");
        print_object(inst->object, out);
        break;
    case TWIN_IR_CALL:
        twin_text_format(out, " %s.%" PRIu32, inst->callee->name, inst->callee->id);
        break;
    case TWIN_IR_RESULT:
        twin_text_format(out, " #%" PRIu64, inst->bits);
        break;
    case TWIN_IR_BREAK:
    case TWIN_IR_GOTO:
        twin_text_format(out, " %%%" PRIu32, inst->target->id);
        break;
    case TWIN_IR_UNSUPPORTED:
    case TWIN_IR_MATH:
    case TWIN_IR_IMAGE_INFO:
    case TWIN_IR_UNDEFINED_IF:
    case TWIN_IR_OUT_OF_BOUNDS_IF:
    case TWIN_IR_IMPLEMENTATION_DEFINED_IF:
        twin_text_format(out, " \"%s\"", inst->text ? inst->text : "");
        break;
    default:
        break;
    }
}

static void print_operands(const twin_ir_inst *inst, twin_text *out)
{
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        twin_text_add(out, i ? ", " : " ");
        if (inst->args[i]->op == TWIN_IR_CONST) {
            print_constant(inst->args[i], out);
        } else {
            twin_text_format(out, "%%%" PRIu32, inst->args[i]->id);
        }
    }
}

static void print_qualifiers(const twin_ir_inst *inst, twin_text *out)
{
    if ((inst->op == TWIN_IR_LOAD || inst->op == TWIN_IR_STORE) && !(inst->flags & TWIN_IR_FIELD)) {
        twin_text_format(out, " [%s align %" PRIu64 "]", twin_space_name(inst->space), inst->bits);
    } else if (twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
        twin_text_format(out, " [%s]", twin_space_name(inst->space));
    }
    if (inst->flags & (TWIN_IR_ADDRESSES | TWIN_IR_FIELD)) {
        twin_text_format(out, inst->flags & TWIN_IR_FIELD ? " field of %" PRId64 : " plus %" PRId64,
                         (int64_t)inst->bits);
    }
    twin_text_format(out, "%s%s%s", inst->flags & TWIN_IR_SIGNED ? " signed" : "",
                     inst->flags & TWIN_IR_VOLATILE ? " volatile" : "",
                     inst->flags & TWIN_IR_COPY ? " copy" : "");
}

static void print_block(const twin_ir_block *block, int indent, twin_text *out);

static void print_inst(const twin_ir_inst *inst, int indent, twin_text *out)
{
    bool is_target =
        inst->op == TWIN_IR_BLOCK || inst->op == TWIN_IR_LOOP || inst->op == TWIN_IR_LABEL;
    twin_text_format(out, "%*s", indent, "");
    if (inst->type != TWIN_IR_VOID || is_target || inst->op == TWIN_IR_CALL) {
        twin_text_format(out, "%%%" PRIu32 " = ", inst->id);
    }
    twin_text_add(out, twin_ir_op_name(inst->op));
    if (inst->type != TWIN_IR_VOID) {
        twin_text_format(out, " %s", twin_ir_type_name(inst->type));
    }
    print_subject(inst, out);
    print_operands(inst, out);
    print_qualifiers(inst, out);
    if (inst->op == TWIN_IR_IF || inst->op == TWIN_IR_BLOCK || inst->op == TWIN_IR_LOOP) {
        print_block(&inst->body, indent, out);
    }
    if (inst->otherwise.first) {
        twin_text_add(out, " else");
        print_block(&inst->otherwise, indent, out);
    }
    twin_text_add(out, "\n");
}

static void print_block(const twin_ir_block *block, int indent, twin_text *out)
{
    twin_text_add(out, " {\n");
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        print_inst(inst, indent + 2, out);
    }
    twin_text_format(out, "%*s}", indent, "");
}

void twin_ir_print(const twin_ir_func *func, twin_text *out)
{
    twin_text_format(out, "func %s.%" PRIu32 "(", func->name, func->id);
    for (size_t i = 0; i < func->param_count; i++) {
        const char *name = func->param_names[i];
        twin_text_format(out, "%s%%%" PRIu32 " %s %s", i ? ", " : "", func->params[i]->id,
                         twin_ir_type_name(func->params[i]->type), name ? name : "_");
    }
    twin_text_add(out, ")");
    for (size_t i = 0; i < func->result_count; i++) {
        twin_text_format(out, "%s%s ", i ? ", " : " -> ",
                         twin_ir_type_name(func->results[i]->type));
        print_var(func->results[i], out);
    }
    for (size_t i = 0; i < func->object_count; i++) {
        twin_text_add(out, "\n  ");
        print_object(func->objects[i], out);
        twin_text_format(out, " [%" PRIu64 " bytes]", func->objects[i]->size);
    }
    print_block(&func->body, 0, out);
    twin_text_add(out, "\n");
}
