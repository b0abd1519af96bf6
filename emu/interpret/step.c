/* The interpreter's loop. Values come from the virtual machine's table of them. */
#include "emu/interpret/program.h"

#include "emu/emit/support/scalar.h"
#include "emu/vm/compute.h"

#include <math.h>

/* The helpers of values.def, which here give bits and no poison. An UNSET's `a` is register 0. */
#define unary(bits, a) (uint64_t)(bits)
#define binary(bits, a, b) (uint64_t)(bits)
#define also(value, c) (value)
#define chosen(by, choice) ((choice)->bits)
#define unless_decided(bits, a, b, deciding) (uint64_t)(bits)
#define poisoned_if(condition, kind, t, value) a->bits
#define of_int(t, exact, operands) (uint32_t)(exact)
#define of_signed(t, exact, operands) (mask & (exact))
#define of_whole(op, value, a, b) (mask & (uint64_t)(value))
#define of_single(value, a, b) twin_bits_of_f32(value)
#define of_double(value, a, b) tw_bits_as(u64, f64, value)
#define int_of(x) ((x)->bits)
#define wide(op, x) ((x)->bits)
#define whole(op, x) twin_signed_of((x)->bits, (op)->shift)
#define less(op, x, y) (whole(op, x) < whole(op, y))
#define places(op, count) ((unsigned)(count) & (63u - (op)->shift))
#define single(x) twin_f32_of((x)->bits)
#define double_of(x) tw_bits_as(f64, u64, (x)->bits)
#define call_single(f, x, y) ((f)->unary32 ? (f)->unary32(x) : (f)->binary32(x, y))
#define compute(t) twin_compute(op->inst, (const uint64_t[3]){a->bits, b->bits, c->bits})
#define query(t) twin_interpreter_query(item, op, r)
#define first_id(t) (item->group->first[a->bits])
#define local_id(t) (item->id[a->bits])

TW_INLINE ptr address(const twin_op *op, const twin_word *r)
{
    int64_t index = twin_signed_of(r[op->c].bits, op->index_shift);
    return twin_word_pointer(r[op->a].bits + (uint64_t)index * op->scale);
}

TW_INLINE uint64_t load(ptr from, unsigned size)
{
    switch (size) {
    case sizeof(u8):
        return tw_volatile_at(u8, from);
    case sizeof(u16):
        return tw_volatile_at(u16, from);
    case sizeof(u32):
        return tw_volatile_at(u32, from);
    default:
        return tw_volatile_at(u64, from);
    }
}

TW_INLINE void store(ptr to, unsigned size, uint64_t bits)
{
    switch (size) {
    case sizeof(u8):
        tw_volatile_at(u8, to) = (u8)bits;
        break;
    case sizeof(u16):
        tw_volatile_at(u16, to) = (u16)bits;
        break;
    case sizeof(u32):
        tw_volatile_at(u32, to) = (u32)bits;
        break;
    default:
        tw_volatile_at(u64, to) = bits;
    }
}

/* The point after a barrier: twice the index of the next operation, and 1 more for a sub-group's.
 */
static u32 point_after(const twin_op *ops, const twin_op *barrier)
{
    return 2 * (u32)(barrier + 1 - ops) + (barrier->code == TWIN_BC_SUB_GROUP_BARRIER);
}

/* NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size): a table. */
u32 twin_interpreter_step(const twin_interpreter_program *program, const tw_item *item,
                          twin_word *r, u32 at)
{
    const twin_op *ops = program->code.ops;
    for (const twin_op *next = ops + (at ? at / 2 : program->code.entry);;) {
        const twin_op *op = next++;
        const twin_word *a = &r[op->a];
        const twin_word *b = &r[op->b];
        const twin_word *c = &r[op->c];
        const uint64_t mask = op->number;
        switch ((twin_opcode)op->code) {
#define VALUE(name, result)                                                                        \
    case TWIN_BC_##name:                                                                           \
        r[op->d].bits = result;                                                                    \
        break;
#include "emu/vm/values.def"
#undef VALUE
        case TWIN_BC_LOAD:
        case TWIN_BC_LOAD_FOR_SWAP:
            r[op->d].bits = load(address(op, r), op->shift);
            break;
        case TWIN_BC_STORE:
            store(address(op, r), op->shift, b->bits);
            break;
        case TWIN_BC_LOAD32:
            r[op->d].bits = load(address(op, r), sizeof(u32));
            break;
        case TWIN_BC_STORE32:
            store(address(op, r), sizeof(u32), b->bits);
            break;
        case TWIN_BC_ATOMIC: {
            uint64_t old = twin_interpreter_atomic(op, r);
            r[op->d].bits = op->d ? old : 0;
            break;
        }
        case TWIN_BC_FENCE:
            tw_fence((u32)a->bits);
            break;
        case TWIN_BC_JUMP:
        case TWIN_BC_REPEAT:
            next = ops + op->c;
            break;
        case TWIN_BC_BRANCH:
            next = (a->bits != 0) == op->sense ? ops + op->c : next;
            break;
        case TWIN_BC_BRANCH_EQ:
            next = (a->bits == b->bits) == op->sense ? ops + op->c : next;
            break;
        case TWIN_BC_BRANCH_SLT:
            next = less(op, a, b) == op->sense ? ops + op->c : next;
            break;
        case TWIN_BC_BRANCH_ULT:
            next = (a->bits < b->bits) == op->sense ? ops + op->c : next;
            break;
        case TWIN_BC_BRANCH_FLT32:
            next = (single(a) < single(b)) == op->sense ? ops + op->c : next;
            break;
        case TWIN_BC_CALL:
            r[op->d].bits = (uint64_t)(next - ops);
            next = ops + op->c;
            break;
        case TWIN_BC_RETURN:
            next = ops + a->bits;
            break;
        case TWIN_BC_BARRIER:
        case TWIN_BC_SUB_GROUP_BARRIER:
            return point_after(ops, op);
        case TWIN_BC_END:
            return TW_DONE;
        case TWIN_BC_DECLARE:
        case TWIN_BC_CHECK:
        case TWIN_BC_ENTER:
        case TWIN_BC_JOIN:
        case TWIN_BC_YIELD:
            break;
        }
    }
}
