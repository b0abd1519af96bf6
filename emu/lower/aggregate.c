/* Copying arrays and records, and filling them with zeros.
 *
 * Each scalar moves with its own type, so that a small object can later become variables and the
 * checks know which bytes are floats. Unions and the gaps in a struct move as integers, since a
 * device copies them too. */
#include "emu/lower/state.h"

enum {
    LONGEST_UNROLLED = 64, /* accesses for one array; more make a loop */
    LONGEST_TYPED = 512,   /* accesses in the code for one object; with more it moves as integers */
    WIDEST_WORD = 4
};

static uint64_t word_size(uint64_t offset, uint64_t size)
{
    uint64_t all = offset | size | WIDEST_WORD;
    return all & -all;
}

static bool is_unrolled(uint64_t count, uint64_t each)
{
    return count <= LONGEST_UNROLLED && count * each <= LONGEST_UNROLLED;
}

/* About how many accesses the code for a type has. Stops counting past LONGEST_TYPED. */
static uint64_t accesses(const twin_type *type)
{
    uint64_t size = twin_type_size(type);
    if (!twin_type_is_aggregate(type) || !size) {
        return twin_lower_width(type);
    }
    if (type->kind == TWIN_TYPE_ARRAY) {
        uint64_t each = accesses(type->base);
        return is_unrolled(type->count, each) ? type->count * each : each;
    }
    if (type->record->is_union) {
        uint64_t words = size / word_size(0, size);
        return is_unrolled(words, 1) ? words : 1;
    }
    uint64_t sum = 0;
    for (size_t i = 0; i < type->record->member_count && sum <= LONGEST_TYPED; i++) {
        sum += accesses(type->record->members[i].type);
    }
    return sum;
}

/* Two objects of one type; `from` has no address where zeros are stored. */
typedef struct transfer {
    twin_lvalue to, from;
} transfer;

static void move(twin_lowering *f, const transfer *t);

static void move_part(twin_lowering *f, const transfer *whole, uint64_t offset,
                      const twin_type *type)
{
    transfer part = {.to = twin_lvalue_part(f, &whole->to, offset, type)};
    if (whole->from.address) {
        part.from = twin_lvalue_part(f, &whole->from, offset, type);
    }
    /* Only the first access carries the alignment that the whole object requires. */
    part.to.align = offset ? 1 : whole->to.align;
    part.from.align = offset ? 1 : whole->from.align;
    move(f, &part);
}

static void move_words(twin_lowering *f, const transfer *whole, uint64_t offset, uint64_t size)
{
    static const twin_scalar words[] = {
        [1] = TWIN_SCALAR_UCHAR, [2] = TWIN_SCALAR_USHORT, [4] = TWIN_SCALAR_UINT};
    twin_types *types = f->unit->parsed->tree->types;
    uint64_t word = word_size(offset, size);
    if (size) {
        const twin_type *type = twin_type_scalar(types, words[word]);
        move_part(f, whole, offset, twin_type_array(types, type, size / word));
    }
}

static void move_in_loop(twin_lowering *f, const transfer *array)
{
    twin_ir_builder *b = &f->b;
    const twin_type *type = array->to.type;
    uint64_t stride = twin_type_size(type->base);
    bool reachable = f->reachable;
    twin_ir_var *counter = twin_ir_var_add(b, TWIN_IR_I64, NULL);
    twin_ir_set(b, counter, twin_ir_const(b, TWIN_IR_I64, 0));
    twin_ir_inst *loop = twin_ir_build0(b, TWIN_IR_LOOP, TWIN_IR_VOID);
    twin_ir_block *outer = twin_lower_enter(f, &loop->body);

    twin_ir_inst *index = twin_ir_get(b, counter);
    twin_ir_inst *count = twin_ir_const(b, TWIN_IR_I64, type->count);
    twin_lower_jump_if(f, twin_ir_build2(b, TWIN_IR_ULE, TWIN_IR_BOOL, count, index), TWIN_IR_BREAK,
                       loop);
    transfer element = *array;
    element.to.address = twin_lower_step(f, array->to.address, index, stride);
    element.to = twin_lvalue_part(f, &element.to, 0, type->base);
    if (array->from.address) {
        element.from.address = twin_lower_step(f, array->from.address, index, stride);
        element.from = twin_lvalue_part(f, &element.from, 0, type->base);
    }
    move(f, &element);
    twin_ir_set(b, counter, twin_ir_with_const(b, TWIN_IR_ADD, index, 1));

    twin_lower_leave(f, outer);
    f->reachable = reachable;
}

static void move_array(twin_lowering *f, const transfer *array)
{
    const twin_type *type = array->to.type;
    if (!is_unrolled(type->count, accesses(type->base))) {
        move_in_loop(f, array);
        return;
    }
    for (uint64_t i = 0; i < type->count; i++) {
        move_part(f, array, i * twin_type_size(type->base), type->base);
    }
}

static void move_record(twin_lowering *f, const transfer *whole)
{
    const twin_record_type *record = whole->to.type->record;
    bool by_members = !record->is_union && accesses(whole->to.type) <= LONGEST_TYPED;
    transfer gaps = *whole;
    gaps.to.flags |= by_members ? TWIN_IR_GAP : 0;
    uint64_t end = 0;
    for (size_t i = 0; by_members && i < record->member_count; i++) {
        const twin_member *member = &record->members[i];
        move_words(f, &gaps, end, member->offset - end);
        move_part(f, whole, member->offset, member->type);
        end = member->offset + twin_type_size(member->type);
    }
    move_words(f, &gaps, end, record->size - end);
}

static void move_leaf(twin_lowering *f, transfer t)
{
    /* A bool or a pointer moves as the integer that memory holds. */
    const twin_type *type = t.to.type;
    twin_scalar scalar = type->scalar == TWIN_SCALAR_BOOL ? TWIN_SCALAR_UCHAR : type->scalar;
    t.to.type = twin_type_vector(f->unit->parsed->tree->types, scalar, twin_lower_width(type));
    t.from.type = t.to.type;
    if (t.from.address) {
        twin_lvalue_store(f, &t.to, twin_lvalue_load(f, &t.from));
        return;
    }
    twin_value zeros = twin_value_new(f, twin_lower_width(type));
    for (unsigned i = 0; i < zeros.count; i++) {
        zeros.parts[i] = twin_ir_const(&f->b, twin_lower_type(t.to.type), 0);
    }
    twin_lvalue_store(f, &t.to, zeros);
}

static void move(twin_lowering *f, const transfer *t)
{
    if (!twin_type_size(t->to.type)) {
        return;
    }
    if (t->to.type->kind == TWIN_TYPE_ARRAY) {
        move_array(f, t);
    } else if (t->to.type->kind == TWIN_TYPE_RECORD) {
        move_record(f, t);
    } else {
        move_leaf(f, *t);
    }
}

void twin_lvalue_copy(twin_lowering *f, const twin_lvalue *to, const twin_lvalue *from)
{
    transfer t = {.to = *to};
    if (from) {
        t.from = *from;
    }
    t.to.flags |= TWIN_IR_COPY;
    t.from.flags |= TWIN_IR_COPY;
    move(f, &t);
}
