/* Says what is allowed for one scalar, as data and in words. */
#include "emu/bounds/judge.h"

#include <inttypes.h>

static twin_stored_scalar scalar_around(const twin_bound_shadow *shadow, uint64_t offset)
{
    unsigned size = shadow->state ? 1u << (shadow->state[offset] & TWIN_BYTE_SIZE) : 1;
    return twin_scalar_at(shadow, offset - offset % size);
}

/* Widens a float's allowance by the zeros that the judge takes beside its bound. */
static void allow_zero(const twin_bounds *b, const twin_stored_scalar *s, twin_allowance *out)
{
    twin_ir_type type = twin_float_type(s->size);
    double low = twin_float_of(type, out->low), high = twin_float_of(type, out->high);
    double normal = twin_float_least_normal(type);
    bool flushes = twin_freedom_flushes(&b->freedom, type);
    bool is_zero = low == 0 && high == 0;
    if (is_zero ? b->freedom.unsigned_zeros : flushes && low < normal && high > -normal) {
        out->kind = TWIN_ALLOW_RANGE;
        out->low = low > 0 ? 0 : out->low;
        out->high = high < 0 ? 0 : out->high;
    }
}

twin_allowance twin_bounds_allowance(const twin_bounds *b, size_t memory, uint64_t offset)
{
    const twin_bound_shadow *shadow = &b->results.shadows[memory];
    twin_stored_scalar s = scalar_around(shadow, offset);
    s = offset < s.index + s.size ? s : twin_scalar_at(shadow, offset);
    twin_allowance out = {TWIN_ALLOW_ANY, s.index, s.size, .is_float = s.is_float};
    if (s.kind == TWIN_BYTE_ANY) {
        return out;
    }
    bool exact = s.kind == TWIN_BYTE_EXACT;
    out.low = twin_scalar_bits(exact ? shadow->memory->data : shadow->low, &s);
    out.high = twin_scalar_bits(exact ? shadow->memory->data : shadow->high, &s);
    if (s.kind == TWIN_BYTE_SHUFFLED) {
        out.kind = out.low == out.high ? TWIN_ALLOW_MEMBER : TWIN_ALLOW_PLACE;
    } else if (!s.written && offset + sizeof(uint64_t) > shadow->shuffle_start &&
               offset < shadow->shuffle_end) {
        out.kind = TWIN_ALLOW_PLACE;
    } else {
        out.kind = exact ? TWIN_ALLOW_EXACT : TWIN_ALLOW_RANGE;
        if (s.is_float) {
            allow_zero(b, &s, &out);
        }
    }
    return out;
}

void twin_bounds_describe(const twin_bounds *b, size_t memory, uint64_t offset, twin_text *out)
{
    const twin_bound_shadow *shadow = &b->results.shadows[memory];
    twin_stored_scalar s = scalar_around(shadow, offset);
    if (s.kind == TWIN_BYTE_EXACT) {
        twin_text_add(out, s.written ? "exactly the twin's value"
                                     : "no change, as nothing stores there");
    } else if (s.kind == TWIN_BYTE_ANY) {
        twin_text_add(out, "anything");
    } else if (s.kind == TWIN_BYTE_SHUFFLED) {
        twin_text_add(out, "the twin's values, each once, in any order");
    } else if (s.is_float) {
        int digits = s.size == 8 ? 17 : 9;
        twin_text_format(out, "%.*g to %.*g", digits, twin_scalar_float(shadow->low, &s), digits,
                         twin_scalar_float(shadow->high, &s));
    } else {
        uint64_t own = twin_scalar_bits(shadow->memory->data, &s);
        twin_text_format(out, "from %" PRIu64 " below the twin's value to %" PRIu64 " above it",
                         (own - twin_scalar_bits(shadow->low, &s)) & twin_scalar_mask(&s),
                         (twin_scalar_bits(shadow->high, &s) - own) & twin_scalar_mask(&s));
    }
}
