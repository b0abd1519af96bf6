/* The integer types of OpenCL C, modelled in one that holds them all. */
#include "tests/unit/emu/builtins/wide.h"

#include "tests/tools/accuracy/format.h"

const twin_integer_type twin_integer_types[TWIN_INTEGER_TYPE_COUNT] = {
    {"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
    {"int", 32, true}, {"uint", 32, false}, {"long", 64, true},  {"ulong", 64, false},
};

static twin_wide span(const twin_integer_type *type)
{
    return (twin_wide)1 << type->bits;
}

static twin_wide lowest(const twin_integer_type *type)
{
    return type->is_signed ? -span(type) / 2 : 0;
}

twin_wide twin_wide_wrap(const twin_integer_type *type, twin_wide value)
{
    return ((value - lowest(type)) & (span(type) - 1)) + lowest(type);
}

twin_wide twin_wide_saturate(const twin_integer_type *type, twin_wide value)
{
    twin_wide low = lowest(type);
    twin_wide high = low + span(type) - 1;
    return value < low ? low : value > high ? high : value;
}

uint64_t twin_wide_random(const twin_integer_type *type, uint64_t *state)
{
    uint64_t choice = twin_format_random_bits(state);
    uint64_t size = twin_format_random_bits(state) >> (63 - choice % (uint64_t)type->bits);
    return choice >> 63 ? ~size : size;
}
