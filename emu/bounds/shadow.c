/* Reads and writes bounds in memory. */
#include "emu/bounds/shadow.h"

#include <math.h>

bool twin_bound_shadow_prepare(twin_bound_shadow *shadow)
{
    uint64_t size = shadow->memory->size;
    shadow->state = twin_shadow_table(shadow->state, size, 0, 1);
    shadow->high = twin_shadow_table(shadow->high, size, 0, 1);
    /* `low` comes last, so that it shows that all are there. */
    if (shadow->state && shadow->high && twin_vm_memory_own(shadow->memory)) {
        shadow->low = twin_shadow_table(shadow->low, size, 0, 1);
    }
    return shadow->low != NULL;
}

bool twin_bound_shadow_add_sums(twin_bound_shadow *shadow)
{
    shadow->sums = twin_shadow_table(shadow->sums, shadow->memory->size, 2, sizeof *shadow->sums);
    return shadow->sums != NULL;
}

void twin_bound_shadow_reset(twin_bound_shadow *shadow)
{
    free(shadow->state);
    free(shadow->low);
    free(shadow->high);
    free(shadow->sums);
    twin_vm_memory_reset(shadow->memory);
    *shadow = (twin_bound_shadow){.memory = shadow->memory};
}

twin_ir_type twin_float_type(unsigned size)
{
    return size == 2 ? TWIN_IR_F16 : size == 4 ? TWIN_IR_F32 : TWIN_IR_F64;
}

static twin_ir_type integer_type(unsigned size)
{
    return size == 1 ? TWIN_IR_I8 : size == 2 ? TWIN_IR_I16 : size == 4 ? TWIN_IR_I32 : TWIN_IR_I64;
}

twin_bounded_value twin_bound_read(const twin_bound_shadow *shadow, uint64_t index,
                                   twin_ir_type type)
{
    unsigned size = twin_ir_type_size(type);
    twin_bounded_value value = {twin_bytes_read(shadow->memory->data + index, size), TWIN_EXACT};
    uint64_t states = shadow->state ? twin_bytes_read(shadow->state + index, size) : 0;
    if (!(states & twin_bytes_repeat(TWIN_BYTE_KIND))) {
        return value;
    }
    unsigned state = states & 0xff;
    unsigned kind = state & TWIN_BYTE_KIND;
    bool is_stated = kind == TWIN_BYTE_STATED_RANGE;
    if ((kind >= TWIN_BYTE_SHUFFLED && !is_stated) || 1u << (state & TWIN_BYTE_SIZE) != size ||
        index % size || states != (twin_bytes_repeat(state) & twin_ir_type_mask(type))) {
        value.bound = TWIN_UNBOUNDED;
        return value;
    }
    uint64_t low = twin_bytes_read(shadow->low + index, size);
    uint64_t high = twin_bytes_read(shadow->high + index, size);
    twin_ir_type stored = state & TWIN_BYTE_FLOAT ? twin_float_type(size) : integer_type(size);
    if (state & TWIN_BYTE_FLOAT) {
        twin_interval ends = {twin_float_of(stored, low), twin_float_of(stored, high)};
        value.bound = twin_float_bound(stored, ends, value.bits);
    } else {
        value.bound = twin_integer_bound(stored, low, (high - low) & twin_ir_type_mask(stored));
    }
    value.bound = twin_bound_cast(stored, type, &value);
    value.bound.is_stated = is_stated && stored == type;
    value.bound.is_ticket = kind == TWIN_BYTE_TICKET;
    return value;
}

/* `first` holds the bytes of `low` and `high`; `span` the states, and where in a double they were.
 */
twin_bound twin_bound_read_fragment(const twin_bound_shadow *shadow, uint64_t index, unsigned size)
{
    uint64_t states = 0;
    for (unsigned i = 0; i < size; i++) {
        unsigned state = shadow->state[index + i];
        if ((state & TWIN_BYTE_KIND) == TWIN_BYTE_SHUFFLED) {
            return TWIN_UNBOUNDED;
        }
        state = state == TWIN_BYTE_PADDING ? state : (state | TWIN_BYTE_WRITTEN);
        states |= (uint64_t)(state & ~(unsigned)TWIN_BYTE_SUMMED) << 8 * i;
    }
    return (twin_bound){.kind = TWIN_BOUND_ANY,
                        .is_fragment = true,
                        .first = twin_bytes_read(shadow->low + index, size) |
                                 twin_bytes_read(shadow->high + index, size) << 32,
                        .span = states | index % sizeof(double) << 32};
}

/* The nearest value of the type or, with `outwards` of 1 or -1, the nearest that way. */
static uint64_t end_bits(twin_ir_type type, double end, int outwards)
{
    uint64_t bits = twin_bits_of_float(type, end);
    double error = twin_float_of(type, bits) - end;
    if (error * outwards < 0) {
        bits += (end < 0) == (outwards < 0) ? 1 : UINT64_MAX;
    }
    return bits;
}

void twin_bound_write(twin_bound_shadow *shadow, uint64_t index, twin_ir_type type,
                      const twin_bounded_value *value, bool shuffled)
{
    const twin_bound *bound = &value->bound;
    unsigned size = twin_ir_type_size(type);
    bool is_float = twin_ir_type_is_float(type) || bound->kind == TWIN_BOUND_FLOAT_BITS;
    uint64_t low = value->bits;
    uint64_t high = value->bits;
    unsigned kind = bound->is_ticket ? TWIN_BYTE_TICKET : TWIN_BYTE_RANGE;
    if (bound->kind == TWIN_BOUND_ANY && bound->is_fragment && !shuffled &&
        index % sizeof(double) == bound->span >> 32) {
        twin_bytes_write(shadow->memory->data + index, size, value->bits);
        twin_bytes_write(shadow->state + index, size, bound->span);
        twin_bytes_write(shadow->low + index, size, bound->first);
        twin_bytes_write(shadow->high + index, size, bound->first >> 32);
        return;
    }
    if (bound->kind == TWIN_BOUND_ANY || (bound->kind != TWIN_BOUND_EXACT && index % size)) {
        /* Among shuffled values, one that may be anything. */
        kind = TWIN_BYTE_ANY;
        is_float &= !shuffled;
        low = 0;
        high = UINT64_MAX;
    } else if (bound->kind == TWIN_BOUND_EXACT || (is_float && isnan(bound->low))) {
        kind = TWIN_BYTE_EXACT;
    } else if (is_float) {
        /* A compiler may keep private memory in registers, and fuse a product from there. */
        int outwards =
            bound->kind == TWIN_BOUND_UNROUNDED && shadow->memory->space != TWIN_SPACE_PRIVATE ? 0
                                                                                               : 1;
        low = end_bits(twin_float_type(size), bound->low, -outwards);
        high = end_bits(twin_float_type(size), bound->high, outwards);
        kind = low == high && bound->low != 0 ? TWIN_BYTE_EXACT : kind;
    } else {
        low = bound->first;
        high = bound->first + bound->span;
    }
    kind = shuffled ? (index % size ? TWIN_BYTE_ANY : TWIN_BYTE_SHUFFLED) : kind;
    if (bound->is_stated && index % size == 0) {
        kind = kind == TWIN_BYTE_RANGE ? TWIN_BYTE_STATED_RANGE
               : kind == TWIN_BYTE_ANY ? TWIN_BYTE_STATED_ANY
                                       : kind;
    }
    twin_bytes_write(shadow->memory->data + index, size, value->bits);
    twin_bytes_write(shadow->state + index, size,
                     twin_bytes_repeat(kind | TWIN_BYTE_WRITTEN | (is_float ? TWIN_BYTE_FLOAT : 0) |
                                       (unsigned)__builtin_ctz(size)));
    if (kind != TWIN_BYTE_EXACT && kind != TWIN_BYTE_ANY) {
        twin_bytes_write(shadow->low + index, size, low);
        twin_bytes_write(shadow->high + index, size, high);
    }
}
