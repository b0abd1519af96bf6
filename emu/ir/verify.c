/* Checks a function against the rules of ops.def, in one pass. */
#include "emu/ir/ir.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const shapes[TWIN_IR_OP_COUNT] = {
#define OP(id, name, shape, properties) shape,
#include "emu/ir/ops.def"
#undef OP
};

static bool is_of_class(twin_ir_type type, char class)
{
    /* For each type, the letters of ops.def that take it. */
    static const char *const classes[] = {
        [TWIN_IR_VOID] = "v",     [TWIN_IR_BOOL] = "*bje",     [TWIN_IR_I8] = "*ijuem",
        [TWIN_IR_I16] = "*ijuem", [TWIN_IR_I32] = "*ijuemwxa", [TWIN_IR_I64] = "*ijuemlxa",
        [TWIN_IR_F16] = "*hm",    [TWIN_IR_F32] = "*hmfas",    [TWIN_IR_F64] = "*hmfa",
        [TWIN_IR_PTR] = "*pue",
    };
    return strchr(classes[type], class) != NULL;
}

static const char *check_shape(const twin_ir_inst *inst, const char *shape)
{
    if (inst->arg_count != strlen(shape) - 1) {
        return "has the wrong number of operands";
    }
    if (!is_of_class(inst->type, shape[0])) {
        return "has the wrong type";
    }
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        twin_ir_type type = inst->args[i]->type;
        char class = shape[i + 1];
        bool fits = class == '='   ? type == inst->type
                    : class == '1' ? type == inst->args[0]->type
                                   : is_of_class(type, class);
        if (!fits) {
            return "has an operand of the wrong type";
        }
    }
    return NULL;
}

/* What is known of one instruction, by its id. */
typedef struct record {
    const twin_ir_inst *inst; /* once it has been seen */
    bool visible;             /* its block is still open */
    bool entered;             /* its body is open */
} record;

typedef struct verifier {
    const twin_ir_func *func;
    record *records;
    const twin_ir_inst *culprit;
    const char *fault;
} verifier;

static const record *record_of(const verifier *v, const twin_ir_inst *inst)
{
    bool seen = inst && inst->id < v->func->inst_count && v->records[inst->id].inst == inst;
    return seen ? &v->records[inst->id] : NULL;
}

static const char *check_operand(const verifier *v, const twin_ir_inst *arg)
{
    if (!arg) {
        return "has a null operand";
    }
    if (arg->op == TWIN_IR_CONST) {
        return arg->bits & ~twin_ir_type_mask(arg->type) ? "has a constant with stray bits" : NULL;
    }
    if (arg->op == TWIN_IR_PARAM) {
        bool own = arg->bits < v->func->param_count && v->func->params[arg->bits] == arg;
        return own ? NULL : "uses another function's parameter";
    }
    const record *r = record_of(v, arg);
    return r && r->visible ? NULL : "uses a value outside its scope";
}

static const char *check_var(const verifier *v, const twin_ir_var *var, twin_ir_type type)
{
    if (!var || var->id >= v->func->var_count || v->func->vars[var->id] != var) {
        return "names a variable that is not the function's";
    }
    return var->type == type ? NULL : "does not have its variable's type";
}

static const char *check_object(const verifier *v, const twin_ir_object *object)
{
    bool known =
        object && (object->space != TWIN_SPACE_PRIVATE ||
                   (object->id < v->func->object_count && v->func->objects[object->id] == object));
    return known ? NULL : "names an object that is not the function's";
}

static const char *check_call(const twin_ir_inst *call)
{
    if (!call->callee || call->arg_count != call->callee->param_count) {
        return "has the wrong number of operands";
    }
    for (uint32_t i = 0; i < call->arg_count; i++) {
        if (call->args[i]->type != call->callee->params[i]->type) {
            return "has an operand of the wrong type";
        }
    }
    return NULL;
}

static const char *check_result(const twin_ir_inst *result, const twin_ir_inst *previous)
{
    const twin_ir_inst *call = result->args[0];
    bool follows = previous && (previous == call ||
                                (previous->op == TWIN_IR_RESULT && previous->args[0] == call));
    if (!follows || call->op != TWIN_IR_CALL) {
        return "does not follow its call";
    }
    bool fits = result->bits < call->callee->result_count &&
                call->callee->results[result->bits]->type == result->type;
    return fits ? NULL : "is not a result of its call";
}

static const char *check_resize(const twin_ir_inst *inst)
{
    twin_ir_type from = inst->args[0]->type;
    twin_ir_type to = inst->type;
    bool fits = inst->op == TWIN_IR_TRUNC   ? to < from
                : inst->op == TWIN_IR_FCONV ? to != from
                : inst->op == TWIN_IR_BITCAST
                    ? twin_ir_type_size(to) == twin_ir_type_size(from) && to != from
                    : to > from;
    return fits ? NULL : "cannot convert between these types";
}

static const char *check_own_rules(const verifier *v, const twin_ir_inst *inst,
                                   const twin_ir_inst *previous)
{
    switch (inst->op) {
    case TWIN_IR_CONST:
    case TWIN_IR_PARAM:
        return "stands in a block";
    case TWIN_IR_GET:
        return check_var(v, inst->var, inst->type);
    case TWIN_IR_SET:
        return check_var(v, inst->var, inst->args[0]->type);
    case TWIN_IR_ADDR:
    case TWIN_IR_DECLARE:
        return check_object(v, inst->object);
    case TWIN_IR_BREAK: {
        const record *r = record_of(v, inst->target);
        return r && r->entered && r->inst->op != TWIN_IR_IF ? NULL : "is not inside its target";
    }
    case TWIN_IR_CALL:
        return check_call(inst);
    case TWIN_IR_RESULT:
        return check_result(inst, previous);
    case TWIN_IR_MATH:
        return inst->text ? check_shape(inst, inst->arg_count == 2 ? "f==" : "f=") : "has no text";
    case TWIN_IR_UNSUPPORTED:
    case TWIN_IR_IMAGE_INFO:
        return inst->text ? NULL : "has no text";
    case TWIN_IR_TRUNC:
    case TWIN_IR_ZEXT:
    case TWIN_IR_SEXT:
    case TWIN_IR_FCONV:
    case TWIN_IR_BITCAST:
        return check_resize(inst);
    default:
        return NULL;
    }
}

static const char *check_inst(const verifier *v, const twin_ir_inst *inst,
                              const twin_ir_inst *previous)
{
    if (inst->id >= v->func->inst_count || v->records[inst->id].inst) {
        return "has an id that is out of range or taken";
    }
    bool nests = inst->op == TWIN_IR_IF || inst->op == TWIN_IR_BLOCK || inst->op == TWIN_IR_LOOP;
    if ((inst->body.first && !nests) || (inst->otherwise.first && inst->op != TWIN_IR_IF)) {
        return "cannot have a body";
    }
    const char *fault = NULL;
    for (uint32_t i = 0; i < inst->arg_count && !fault; i++) {
        fault = check_operand(v, inst->args[i]);
    }
    const char *shape = shapes[inst->op];
    if (!fault && shape) {
        fault = check_shape(inst, shape);
    }
    return fault ? fault : check_own_rules(v, inst, previous);
}

static void blame(verifier *v, const twin_ir_inst *inst, const char *fault)
{
    if (fault && !v->fault) {
        v->culprit = inst;
        v->fault = fault;
    }
}

static void check_block(verifier *v, const twin_ir_block *block)
{
    const twin_ir_inst *previous = NULL;
    for (const twin_ir_inst *inst = block->first; inst; previous = inst, inst = inst->next) {
        blame(v, inst, check_inst(v, inst, previous));
        if (v->fault) {
            return;
        }
        record *r = &v->records[inst->id];
        *r = (record){.inst = inst, .entered = true};
        check_block(v, &inst->body);
        check_block(v, &inst->otherwise);
        r->entered = false;
        r->visible = true;
    }
    if (previous != block->last) {
        blame(v, previous ? previous : block->last, "does not end its block as recorded");
    }
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        v->records[inst->id].visible = false;
    }
}

static void check_gotos(verifier *v)
{
    for (uint32_t id = 0; id < v->func->inst_count; id++) {
        const twin_ir_inst *inst = v->records[id].inst;
        if (inst && inst->op == TWIN_IR_GOTO &&
            (!record_of(v, inst->target) || inst->target->op != TWIN_IR_LABEL)) {
            blame(v, inst, "has no label in the function");
        }
    }
}

twin_status twin_ir_verify(const twin_ir_func *func)
{
    verifier v = {.func = func, .records = calloc((size_t)func->inst_count + 1, sizeof(record))};
    if (!v.records) {
        return twin_fail_memory();
    }
    check_block(&v, &func->body);
    check_gotos(&v);
    free(v.records);
    if (!v.fault) {
        return TWIN_OK;
    }
    return twin_fail(TWIN_ERR_INTERNAL, "internal error: in the IR of %s, %%%" PRIu32 " (%s) %s",
                     func->name, v.culprit->id, twin_ir_op_name(v.culprit->op), v.fault);
}
