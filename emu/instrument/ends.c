/* Carries the ends of each float through variables and memory. Memory that holds floats gets two
 * copies, one for each end. A buffer that is written also gets the tables that the judge reads, and
 * the owner of each word. */
#include "emu/instrument/ends.h"

#include "emu/bounds/shadow.h"
#include "emu/instrument/sharing.h"

enum {
    WORD = 4,
    LARGEST_SCALAR = 8 /* a table has so much to spare, for the padding of a last 3-vector */
};

/* Of a root. */
typedef struct mirror {
    bool holds_floats;
    twin_ir_inst *tables[TWIN_TABLE_COUNT];
} mirror;

typedef struct carrier {
    twin_ir_rewriter base;
    twin_instrumented *out;
    bool may_fuse;
    twin_ends *ends;         /* by id */
    twin_ir_var *(*vars)[2]; /* by variable */
    mirror *mirrors;         /* by region, and then by private object */
} carrier;

static bool has_ends(twin_ir_type type)
{
    return type == TWIN_IR_F32 || type == TWIN_IR_F64;
}

static twin_ends ends_of(const carrier *c, twin_ir_inst *value)
{
    return c->ends[value->id].own ? c->ends[value->id] : twin_ends_exact(value);
}

static mirror *mirror_of(const carrier *c, const twin_ir_inst *root)
{
    const twin_vm *vm = c->out->vm;
    const twin_vm_region *region = twin_root_region(vm, root);
    return &c->mirrors[region ? (size_t)(region - vm->regions)
                              : vm->region_count + root->object->id];
}

/* Arguments that share a buffer share its tables, so a store through one counts for all. */
static void survey(twin_ir_inst *inst, void *context)
{
    carrier *c = context;
    const twin_vm *vm = c->out->vm;
    c->may_fuse &= !(inst->flags & TWIN_IR_UNFUSED);
    if (inst->op != TWIN_IR_STORE || !has_ends(inst->args[1]->type)) {
        return;
    }
    const twin_ir_inst *root = twin_address_of(inst).root;
    const twin_vm_region *region = twin_root_region(vm, root);
    mirror_of(c, root)->holds_floats = true;
    for (size_t i = 0; region && region->memory && i < vm->region_count; i++) {
        c->mirrors[i].holds_floats |= vm->regions[i].memory == region->memory;
    }
}

static twin_ir_inst *table_of(carrier *c, const twin_ir_inst *root, twin_table table)
{
    twin_ir_inst **known = &mirror_of(c, root)->tables[table];
    const twin_vm_region *region = twin_root_region(c->out->vm, root);
    if (!*known && region->space == TWIN_SPACE_LOCAL) {
        *known = twin_build_param(c->out, &c->base.b,
                                  (twin_added_param){TWIN_ADDED_ZEROS, .bytes = region->size});
    } else if (!*known) {
        uint64_t scale =
            table == TWIN_TABLE_OWNERS ? WORD / c->out->uses[region->memory->id].granule : 1;
        *known = twin_build_param(c->out, &c->base.b,
                                  (twin_added_param){TWIN_ADDED_TABLE, region,
                                                     region->memory->size * scale + LARGEST_SCALAR,
                                                     table});
    }
    return *known;
}

/* The same access in a table, `ahead` bytes further on. */
static twin_ir_inst *repeat(carrier *c, const twin_ir_inst *access, twin_table table, int64_t ahead,
                            twin_ir_inst *value)
{
    twin_ir_builder *b = &c->base.b;
    twin_address at = twin_address_of(access);
    twin_ir_inst *address =
        twin_ir_build2(b, TWIN_IR_PTRADD, TWIN_IR_PTR, table_of(c, at.root, table),
                       twin_build_offset(b, at, ahead));
    twin_ir_inst *copy = twin_inst_copy(b, access);
    copy->flags = 0;
    copy->args[0] = address;
    copy->args[access->arg_count - 1] = value ? value : address;
    return copy;
}

static twin_ir_inst *state_of(twin_ir_builder *b, unsigned size, unsigned state)
{
    static const twin_ir_type types[] = {
        [1] = TWIN_IR_I8, [2] = TWIN_IR_I16, [4] = TWIN_IR_I32, [8] = TWIN_IR_I64};
    return twin_ir_const(b, types[size], twin_bytes_repeat(state));
}

/* For the judge. Here the ends are put in order, around the twin's own value. */
static void record_output(carrier *c, const twin_ir_inst *store, twin_ends *value)
{
    twin_ir_builder *b = &c->base.b;
    unsigned size = twin_access_size(store);
    unsigned written = TWIN_BYTE_WRITTEN | (unsigned)__builtin_ctz(size) |
                       (twin_ir_type_is_float(value->own->type) ? TWIN_BYTE_FLOAT : 0);
    twin_ir_inst *state =
        state_of(b, size, store->flags & TWIN_IR_GAP ? TWIN_BYTE_PADDING : written);
    if (has_ends(value->own->type)) {
        const twin_ends given = *value;
        for (int high = 0; high < 2; high++) {
            twin_ir_inst *end = twin_build_outermost(b, high, given.own, given.at[high]);
            value->at[high] = twin_build_outermost(b, high, end, given.at[!high]);
        }
        state = twin_ir_build3(b, TWIN_IR_SELECT, state->type,
                               twin_build_test(b, TWIN_IR_FLT, value->at[0], value->at[1]),
                               state_of(b, size, written | TWIN_BYTE_RANGE), state);
    }
    repeat(c, store, TWIN_TABLE_STATE, 0, state);
    if ((store->flags & TWIN_IR_TO_FOURTH_MASK) == TWIN_IR_TO_FOURTH) {
        repeat(c, store, TWIN_TABLE_STATE, size, state_of(b, size, TWIN_BYTE_PADDING));
    }
    twin_address at = twin_address_of(store);
    unsigned granule = c->out->uses[twin_root_region(c->out->vm, at.root)->memory->id].granule;
    twin_ir_inst *offset = twin_build_offset(b, at, 0);
    twin_build_assert(b, twin_build_is_multiple(b, offset, granule));
    twin_ir_inst *word = twin_ir_with_const(b, TWIN_IR_MUL, offset, WORD / granule);
    twin_build_word_access(b, table_of(c, at.root, TWIN_TABLE_OWNERS), word, TWIN_SPACE_GLOBAL,
                           twin_build_owner(b, c->out->vm));
}

static void access_ends(carrier *c, twin_ir_inst *access)
{
    bool is_mirrored = mirror_of(c, twin_address_of(access).root)->holds_floats;
    bool stores = access->op == TWIN_IR_STORE;
    twin_ends value = stores ? ends_of(c, access->args[1]) : twin_ends_exact(access);
    if (stores && access->space == TWIN_SPACE_GLOBAL) {
        record_output(c, access, &value);
    }
    for (int high = 0; high < 2 && is_mirrored && (stores || has_ends(access->type)); high++) {
        value.at[high] = repeat(c, access, high ? TWIN_TABLE_HIGH : TWIN_TABLE_LOW, 0,
                                stores ? value.at[high] : NULL);
    }
    c->ends[access->id] = value;
}

static void mirror_private(carrier *c, const twin_ir_inst *address)
{
    twin_ir_builder *b = &c->base.b;
    const twin_ir_object *object = address->object;
    for (twin_table table = TWIN_TABLE_LOW; table <= TWIN_TABLE_HIGH; table++) {
        twin_ir_inst *copy = mirror_of(c, address)->tables[table] = twin_inst_copy(b, address);
        copy->object = twin_ir_private_add(b, object->name, object->size, object->align);
    }
}

static void carry_variable(carrier *c, twin_ir_inst *inst)
{
    twin_ir_builder *b = &c->base.b;
    twin_ends value = inst->op == TWIN_IR_SET ? ends_of(c, inst->args[0]) : twin_ends_exact(inst);
    for (int high = 0; high < 2; high++) {
        twin_ir_var **var = &c->vars[inst->var->id][high];
        *var = *var ? *var : twin_ir_var_add(b, inst->var->type, inst->var->name);
        value.at[high] =
            inst->op == TWIN_IR_SET ? twin_ir_set(b, *var, value.at[high]) : twin_ir_get(b, *var);
    }
    c->ends[inst->id] = value;
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    carrier *c = (carrier *)rewriter;
    twin_rewrite_keep(rewriter, inst);
    if (twin_inst_is_access(inst)) {
        access_ends(c, inst);
    } else if (inst->op == TWIN_IR_ADDR && inst->object->space == TWIN_SPACE_PRIVATE &&
               mirror_of(c, inst)->holds_floats) {
        mirror_private(c, inst);
    } else if ((inst->op == TWIN_IR_GET || inst->op == TWIN_IR_SET) && has_ends(inst->var->type)) {
        carry_variable(c, inst);
    } else if (has_ends(inst->type) && inst->arg_count && twin_ir_op_is(inst->op, TWIN_OP_PURE)) {
        twin_ends args[3] = {0};
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            args[i] = ends_of(c, inst->args[i]);
        }
        c->ends[inst->id] = twin_ends_of(&rewriter->b, inst, args, c->may_fuse);
    }
    return NULL;
}

void twin_instrument_ends(twin_instrumented *out, twin_arena *arena, twin_ir_func *func)
{
    const twin_vm *vm = out->vm;
    twin_sharing sharing;
    twin_sharing_find(&sharing, out, arena, func);
    carrier c = {.out = out,
                 .may_fuse = true,
                 .ends = TWIN_NEW_ARRAY(arena, twin_ends, func->inst_count),
                 .vars = twin_arena_alloc(arena, func->var_count, sizeof *c.vars),
                 .mirrors = TWIN_NEW_ARRAY(arena, mirror, vm->region_count + func->object_count)};
    twin_ir_walk(&func->body, survey, &c);
    twin_rewrite(&c.base, arena, func, rule, __func__);
}
