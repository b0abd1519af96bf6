/* The values of constant expressions. */
#ifndef TWIN_EMU_FRONT_CONSTANT_H
#define TWIN_EMU_FRONT_CONSTANT_H

#include "emu/front/ast.h"

/* A scalar, vector, sampler or pointer, with as many components as its type. */
typedef struct twin_const_value {
    twin_number components[TWIN_MAX_COMPONENTS];
    /* Unless NULL, the value is the address of this static variable plus components[0] bytes. */
    const twin_var *base;
} twin_const_value;

/* False where the value `expr` is not known before the program runs. As in Clang, that of a `const`
 * or constant variable with a constant initialiser is known, and a quotient by zero is not. */
bool twin_constant_evaluate(twin_arena *arena, const twin_expr *expr, twin_const_value *out);

/* One component as memory holds it, in the low bits. */
uint64_t twin_number_encode(twin_scalar scalar, twin_number number);
twin_number twin_number_decode(twin_scalar scalar, uint64_t bits);

/* As C converts it. A float that is out of an integer's range saturates, and a NaN gives 0. */
twin_number twin_number_convert(twin_scalar from, twin_scalar to, twin_number number);

#endif
