/* Works out what a kernel does from its IR. */
#include "emu/module/module.h"

#include "emu/analysis/choices.h"
#include "emu/analysis/escape.h"
#include "emu/ir/query.h"

#include <string.h>

/* Saturates, since a source can declare more than 64 bits count. */
static uint64_t add_objects(uint64_t total, twin_ir_object *const *objects, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t padding = -total % objects[i]->align;
        if (__builtin_add_overflow(total, padding + objects[i]->size, &total)) {
            return UINT64_MAX;
        }
    }
    return total;
}

/* printf takes each float as a double, which says nothing of the kernel. */
static void note_types(twin_ir_inst *inst, void *context)
{
    twin_kernel_facts *facts = context;
    bool stores = inst->op == TWIN_IR_STORE && inst->space != TWIN_SPACE_PRIVATE;
    twin_ir_type type = stores ? inst->args[1]->type : inst->type;
    facts->uses_double |= type == TWIN_IR_F64 && inst->op != TWIN_IR_FCONV;
    facts->uses_floats |= type == TWIN_IR_F16 || type == TWIN_IR_F32 || type == TWIN_IR_F64;
}

/* What a kernel's own code knows of its sub-groups. The sub-group functions ask too. */
typedef struct sub_group_survey {
    bool *is_id; /* by variable: it may hold a work-item's id */
    bool asks_for_lane, asks_for_more;
    bool assumes_width; /* it divides an id by a constant that is a usual size of sub-groups */
} sub_group_survey;

static bool is_item_id(const sub_group_survey *survey, const twin_ir_inst *value)
{
    while (value->op == TWIN_IR_TRUNC || value->op == TWIN_IR_ZEXT || value->op == TWIN_IR_SEXT) {
        value = value->args[0];
    }
    return value->op == TWIN_IR_GLOBAL_ID || value->op == TWIN_IR_LOCAL_ID ||
           (value->op == TWIN_IR_GET && survey->is_id[value->var->id]);
}

/* 0 unless the instruction divides by a constant, or takes the remainder. */
static uint64_t divisor_of(const twin_ir_inst *inst)
{
    if (inst->arg_count != 2 || inst->args[1]->op != TWIN_IR_CONST) {
        return 0;
    }
    uint64_t bits = inst->args[1]->bits;
    switch (inst->op) {
    case TWIN_IR_SDIV ... TWIN_IR_UREM:
        return bits;
    case TWIN_IR_LSHR:
    case TWIN_IR_ASHR:
        return UINT64_C(1) << bits % 64;
    default:
        return inst->op == TWIN_IR_AND ? bits + 1 : 0;
    }
}

static void note_sub_groups(twin_ir_inst *inst, void *context)
{
    sub_group_survey *survey = context;
    const char *name = inst->op == TWIN_IR_CALL && inst->callee->builtin ? inst->callee->name : "";
    uint64_t divisor = divisor_of(inst);
    if (strcmp(name, "get_sub_group_local_id") == 0) {
        survey->asks_for_lane = true;
    } else if (inst->op == TWIN_IR_SET) {
        survey->is_id[inst->var->id] |= is_item_id(survey, inst->args[0]);
    } else if (divisor == 8 || divisor == 16 || divisor == 32 || divisor == 64) {
        survey->assumes_width |= is_item_id(survey, inst->args[0]);
    } else {
        survey->asks_for_more |= inst->op == TWIN_IR_MAX_SUB_GROUP_SIZE ||
                                 (strstr(name, "get_") == name && strstr(name, "sub_group"));
    }
}

static void note_dims(twin_ir_inst *inst, void *context)
{
    twin_kernel_facts *facts = context;
    bool is_id = inst->op == TWIN_IR_GLOBAL_ID || inst->op == TWIN_IR_LOCAL_ID ||
                 inst->op == TWIN_IR_GROUP_ID;
    if (is_id && inst->args[0]->op == TWIN_IR_CONST && inst->args[0]->bits < 3 &&
        inst->args[0]->bits >= facts->dims) {
        facts->dims = (uint32_t)inst->args[0]->bits + 1;
    }
}

static void note_volatile(twin_ir_inst *inst, void *context)
{
    twin_kernel_facts *facts = context;
    facts->may_need_lockstep |= twin_inst_is_access(inst) && twin_inst_is_shared_volatile(inst);
}

static bool has_param(const twin_signature *signature, twin_param_kind kind)
{
    for (size_t i = 0; i < signature->param_count; i++) {
        if (signature->params[i].kind == kind) {
            return true;
        }
    }
    return false;
}

static const char *why_unsupported(twin_arena *arena, const twin_reach *reach,
                                   const twin_signature *signature)
{
    if (!reach->unsupported) {
        return NULL;
    }
    twin_place at = reach->unsupported_site ? reach->unsupported_site->place : signature->place;
    return twin_arena_format(arena, "%s:%u:%u: the twin does not support %s", at.file, at.line,
                             at.column, reach->unsupported->text);
}

void twin_facts_find(twin_kernel_facts *out, twin_arena *arena, twin_arena *scratch,
                     const twin_ir_kernel *kernel, const twin_build_options *options,
                     const twin_profile *target)
{
    const twin_signature *signature = kernel->signature;
    twin_reach reach;
    twin_reach_find(&reach, scratch, kernel->entry);
    const bool *uses = reach.uses;
    bool shares_memory =
        reach.local_count || uses[TWIN_IR_SCRATCH] || has_param(signature, TWIN_PARAM_LOCAL);
    twin_escapes flow = twin_escapes_find(scratch, &reach);
    *out = (twin_kernel_facts){
        .unsupported = why_unsupported(arena, &reach, signature),
        .local_bytes = add_objects(0, reach.locals, reach.local_count),
        .sub_group_size =
            signature->required_sub_group ? signature->required_sub_group : target->sub_group_size,
        .observes_groups = twin_reach_has(&reach, TWIN_OP_GROUPING) || uses[TWIN_IR_BARRIER] ||
                           uses[TWIN_IR_SUB_GROUP_BARRIER] || shares_memory ||
                           signature->required_local[0],
        .non_uniform_groups = options->c_version >= 200 && target->non_uniform_groups &&
                              !options->uniform_work_group_size,
        .uses_atomics = twin_reach_has(&reach, TWIN_OP_ATOMIC),
        .uses_images = has_param(signature, TWIN_PARAM_IMAGE),
        .uses_sub_groups = uses[TWIN_IR_MAX_SUB_GROUP_SIZE] || uses[TWIN_IR_SUB_GROUP_BARRIER],
        .uses_printf = uses[TWIN_IR_PRINTF],
        .uses_old_values = flow.uses_old_values,
        .may_need_lockstep = uses[TWIN_IR_FENCE],
        .only_read = flow.only_read,
    };
    twin_open_choice choice = twin_open_choice_find(scratch, &reach, signature);
    if (choice.what) {
        out->open_choice = twin_arena_format(arena, "%s:%u:%u: %s", choice.place.file,
                                             choice.place.line, choice.place.column, choice.what);
    }
    sub_group_survey survey = {0};
    for (size_t i = 0; i < reach.func_count; i++) {
        const twin_ir_func *func = reach.funcs[i];
        out->private_bytes = add_objects(out->private_bytes, func->objects, func->object_count);
        if (func->inline_only.line && !out->inline_only) {
            out->inline_only = func->name;
            out->inline_place = func->inline_only;
        }
        if (!func->builtin) {
            twin_ir_walk(&func->body, note_types, out);
            twin_ir_walk(&func->body, note_dims, out);
            twin_ir_walk(&func->body, note_volatile, out);
            survey.is_id = TWIN_NEW_ARRAY(scratch, bool, func->var_count);
            twin_ir_walk(&func->body, note_sub_groups, &survey);
        }
    }
    out->asks_for_sub_groups =
        survey.asks_for_more || (survey.asks_for_lane && !survey.assumes_width);
}

bool twin_facts_only_read(const twin_kernel_facts *facts, size_t param)
{
    return param < 64 && (facts->only_read >> param & 1);
}
