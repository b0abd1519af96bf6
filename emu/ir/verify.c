/* Checks a function against the rules of ops.def, in one pass. */
#include "emu/ir/ir.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The types of each operation: its result, then its operands.
 *
 *   v void   b BOOL   w I32   l I64   s F32   p PTR   x I32 or I64   f F32 or F64
 *   i an integer   j an integer or BOOL   u an integer or PTR   e an integer, BOOL or PTR
 *   h any float   m what memory holds   a x or f   * any value
 *   = the result's type   1 the first operand's type
 *
 * The operations that have none here are checked in check_own_rules(). */
static const char *shape_of(twin_ir_op op)
{
    /* clang-format off */
    switch (op) {
    case TWIN_IR_GET: case TWIN_IR_UNSET:
        return "*";
    case TWIN_IR_SET:
        return "v*";
    case TWIN_IR_IF:
        return "vb";
    case TWIN_IR_BLOCK: case TWIN_IR_LOOP: case TWIN_IR_BREAK: case TWIN_IR_LABEL:
    case TWIN_IR_GOTO: case TWIN_IR_UNSUPPORTED: case TWIN_IR_DECLARE:
        return "v";
    case TWIN_IR_RESULT:
        return "*v";
    case TWIN_IR_ADD: case TWIN_IR_SUB: case TWIN_IR_MUL: case TWIN_IR_SDIV: case TWIN_IR_UDIV:
    case TWIN_IR_SREM: case TWIN_IR_UREM: case TWIN_IR_SHL: case TWIN_IR_LSHR: case TWIN_IR_ASHR:
    case TWIN_IR_ROTL: case TWIN_IR_SMIN: case TWIN_IR_UMIN: case TWIN_IR_SMAX: case TWIN_IR_UMAX:
    case TWIN_IR_SMULHI: case TWIN_IR_UMULHI:
        return "i==";
    case TWIN_IR_NEG: case TWIN_IR_CLZ: case TWIN_IR_CTZ: case TWIN_IR_POPCOUNT:
        return "i=";
    case TWIN_IR_AND: case TWIN_IR_OR: case TWIN_IR_XOR:
        return "j==";
    case TWIN_IR_NOT:
        return "j=";
    case TWIN_IR_EQ: case TWIN_IR_NE:
        return "be1";
    case TWIN_IR_SLT: case TWIN_IR_SLE:
        return "bi1";
    case TWIN_IR_ULT: case TWIN_IR_ULE:
        return "bu1";
    case TWIN_IR_FEQ: case TWIN_IR_FNE: case TWIN_IR_FLT: case TWIN_IR_FLE:
        return "bf1";
    case TWIN_IR_SELECT:
        return "*b==";
    case TWIN_IR_FADD: case TWIN_IR_FSUB: case TWIN_IR_FMUL: case TWIN_IR_FDIV:
    case TWIN_IR_COPYSIGN: case TWIN_IR_FMIN: case TWIN_IR_FMAX:
        return "f==";
    case TWIN_IR_FNEG: case TWIN_IR_SQRT: case TWIN_IR_FABS: case TWIN_IR_FLOOR: case TWIN_IR_CEIL:
    case TWIN_IR_FTRUNC: case TWIN_IR_RINT:
        return "f=";
    case TWIN_IR_FMA: case TWIN_IR_FMULADD:
        return "f===";
    case TWIN_IR_TRUNC:
        return "ii";
    case TWIN_IR_ZEXT: case TWIN_IR_SEXT:
        return "ij";
    case TWIN_IR_FCONV:
        return "hh";
    case TWIN_IR_STOF: case TWIN_IR_UTOF:
        return "fi";
    case TWIN_IR_FTOS: case TWIN_IR_FTOU:
        return "if";
    case TWIN_IR_BITCAST:
        return "mm";
    case TWIN_IR_PTRTOINT:
        return "xp";
    case TWIN_IR_INTTOPTR:
        return "px";
    case TWIN_IR_ADDR: case TWIN_IR_SCRATCH:
        return "p";
    case TWIN_IR_PTRADD:
        return "ppx";
    case TWIN_IR_PTRDIFF:
        return "lpp";
    case TWIN_IR_SPACE_OF:
        return "wp";
    case TWIN_IR_LOAD:
        return "mp";
    case TWIN_IR_STORE:
        return "vpm";
    case TWIN_IR_ATOMIC_LOAD:
        return "apww";
    case TWIN_IR_ATOMIC_STORE:
        return "vpaww";
    case TWIN_IR_ATOMIC_XCHG:
        return "ap=ww";
    case TWIN_IR_ATOMIC_CMPXCHG:
        return "xp==ww";
    case TWIN_IR_ATOMIC_ADD: case TWIN_IR_ATOMIC_AND: case TWIN_IR_ATOMIC_OR:
    case TWIN_IR_ATOMIC_XOR: case TWIN_IR_ATOMIC_SMIN: case TWIN_IR_ATOMIC_UMIN:
    case TWIN_IR_ATOMIC_SMAX: case TWIN_IR_ATOMIC_UMAX:
        return "xp=ww";
    case TWIN_IR_ATOMIC_FADD: case TWIN_IR_ATOMIC_FMIN: case TWIN_IR_ATOMIC_FMAX:
        return "fp=ww";
    case TWIN_IR_FENCE:
        return "vwww";
    case TWIN_IR_BARRIER: case TWIN_IR_SUB_GROUP_BARRIER:
        return "vw";
    case TWIN_IR_GLOBAL_ID: case TWIN_IR_GLOBAL_SIZE: case TWIN_IR_GLOBAL_OFFSET:
    case TWIN_IR_LOCAL_ID: case TWIN_IR_LOCAL_SIZE: case TWIN_IR_ENQUEUED_LOCAL_SIZE:
    case TWIN_IR_GROUP_ID: case TWIN_IR_NUM_GROUPS:
        return "xw";
    case TWIN_IR_WORK_DIM: case TWIN_IR_LOCAL_LINEAR_ID: case TWIN_IR_MAX_SUB_GROUP_SIZE:
    case TWIN_IR_LANE:
        return "w";
    case TWIN_IR_IMAGE_DATA:
        return "pp";
    case TWIN_IR_IMAGE_INFO:
        return "xp";
    case TWIN_IR_PRINTF:
        return "wppw";
    case TWIN_IR_INEXACT:
        return "h=s";
    case TWIN_IR_ABS_ERROR: case TWIN_IR_EITHER:
        return "*==";
    case TWIN_IR_UNDEFINED_IF: case TWIN_IR_OUT_OF_BOUNDS_IF: case TWIN_IR_IMPLEMENTATION_DEFINED_IF:
        return "*=b";
    default:
        return NULL;
    }
    /* clang-format on */
}

static bool is_of_class(twin_ir_type type, char class)
{
    /* For each type, the letters that take it. */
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
    uint32_t labels_before;
    bool visible; /* its block is still open */
    bool entered; /* its body is open */
} record;

typedef struct verifier {
    const twin_ir_func *func;
    record *records;
    uint32_t labels;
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
    if (!r || !r->visible) {
        return "uses a value outside its scope";
    }
    /* Inlining can put a callee's label between the caller's value and its use. */
    return r->labels_before == v->labels || v->func->has_labels ? NULL
                                                                : "uses a value across a label";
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
    const char *shape = shape_of(inst->op);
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
        v->labels += inst->op == TWIN_IR_LABEL;
        record *r = &v->records[inst->id];
        *r = (record){.inst = inst, .labels_before = v->labels, .entered = true};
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
