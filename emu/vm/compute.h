/* The value of any pure operation on bits, the same as generated code gives. */
#ifndef TWIN_EMU_VM_COMPUTE_H
#define TWIN_EMU_VM_COMPUTE_H

#include "core/launch.h"
#include "emu/ir/ir.h"

#include <string.h>

static inline float twin_f32_of(uint64_t bits)
{
    uint32_t narrow = (uint32_t)bits;
    float value;
    memcpy(&value, &narrow, sizeof value);
    return value;
}

static inline uint64_t twin_bits_of_f32(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double twin_f64_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t twin_bits_of_f64(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Extends by its sign a value whose width is 64 less `shift`. */
static inline int64_t twin_signed_of(uint64_t bits, unsigned shift)
{
    return (int64_t)(bits << shift) >> shift;
}

/* Of F16, F32 or F64. The second rounds to nearest. */
double twin_float_of(twin_ir_type type, uint64_t bits);
uint64_t twin_bits_of_float(twin_ir_type type, double value);

/* For what depends on its operands alone. */
uint64_t twin_compute(const twin_ir_inst *inst, const uint64_t args[3]);

/* What a store or an atomic leaves in place of `old`, given its second and third operands. */
uint64_t twin_atomic_result(const twin_ir_inst *inst, uint64_t old, uint64_t b, uint64_t c);

/* The pure operation that an atomic applies, on its own types; CONST if there is none. */
twin_ir_inst twin_atomic_operation(const twin_ir_inst *inst, twin_ir_inst *args[2]);

/* The number that an IMAGE_INFO names. */
uint64_t twin_image_field(const twin_image_layout *image, const char *name);

/* Whether a conversion to an integer is out of that integer's range. */
bool twin_compute_saturates(const twin_ir_inst *inst, double value);

/* How a function of MATH varies with its arguments. */
typedef enum twin_curve {
    TWIN_CURVE_UNKNOWN,
    TWIN_CURVE_MONOTONE,
    TWIN_CURVE_EVEN,    /* monotone in the size of each argument */
    TWIN_CURVE_WAVE,    /* within [-1, 1], with a slope of at most `slope` */
    TWIN_CURVE_TANGENT, /* rising between poles that are more than 1 apart */
    TWIN_CURVE_POWER,   /* monotone in each, where the first is not negative */
    TWIN_CURVE_ANGLE,   /* monotone in each, away from the origin and the negative x axis */
    TWIN_CURVE_GAMMA    /* monotone in (0, 1.4) and above 1.5 */
} twin_curve;

typedef struct twin_maths_function {
    const char *name;
    twin_curve curve;
    double slope;
    double ulps; /* its own error, at most */
    float (*unary32)(float);
    double (*unary64)(double);
    float (*binary32)(float, float);
    double (*binary64)(double, double);
} twin_maths_function;

/* Those of emu/emit/support/elementary.h, by name. Few take F64, and all need FMA. */
extern const twin_maths_function twin_own_maths[];
extern const size_t twin_own_maths_count;

/* NULL for a function that the tables lack. */
const twin_maths_function *twin_maths_find(const char *name);

/* Likewise, for a processor with or without a fused multiply-add. */
const twin_maths_function *twin_maths_find_for(const char *name, bool fuses);

/* Its value for F32 or F64. */
double twin_maths_call(const twin_maths_function *function, twin_ir_type type, double x, double y);

#endif
