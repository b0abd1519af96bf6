/* What the lowering tells the sanitizers about C's rules for objects. None of it changes a result,
 * and only the copy that TWIN_INLINE_SANITIZED makes has the CHECK and PART instructions. */
#ifndef TWIN_EMU_IR_CHECKS_H
#define TWIN_EMU_IR_CHECKS_H

#include "core/type.h"

/* What a CHECK holds its operands, a and b, to. */
typedef enum twin_ir_rule {
    /* The integer a is below `limit`. */
    TWIN_RULE_ELEMENT,   /* it indexes the row or member array at b */
    TWIN_RULE_COMPONENT, /* it subscripts a vector */
    TWIN_RULE_BOOL,      /* it is the byte of a bool that was read from b */

    TWIN_RULE_PART,       /* an access at a lies in the `limit` bytes of the array at b */
    TWIN_RULE_NARROWING,  /* b, which is a converted implicitly, has a's value */
    TWIN_RULE_ONE_OBJECT, /* a and b, which are ordered or subtracted, point into one object */
    TWIN_RULE_RESTRICT,   /* the same pointer is not given for two `restrict` parameters */
    TWIN_RULE_OVERLAP, /* the `limit` bytes at a, which are assigned from b, are those or apart */
    TWIN_RULE_SPACE,   /* b is null, or `limit` has the bit of a, which is its address space */

    /* These are broken wherever they are reached. */
    TWIN_RULE_SEQUENCE,
    TWIN_RULE_CALL_ORDER,
    TWIN_RULE_DEVICES_SIZE,
    TWIN_RULE_FORMAT,

    /* Events of the private variable at a. */
    TWIN_RULE_LIVES,
    TWIN_RULE_DIES
} twin_ir_rule;

typedef struct twin_ir_check {
    twin_ir_rule rule;
    uint64_t limit;
    bool is_signed;   /* a's type is; for NARROWING, b's */
    bool is_idiom;    /* working code often breaks the rule in this way */
    bool of_bytes;    /* for PART: the array's elements are characters */
    const char *text; /* the type or variable that a finding names */
} twin_ir_check;

/* Types that may alias each other (C99 6.5p7) have one class, and so has a vector with its
 * components. It is the twin_scalar of the signed type, or one of these. */
enum {
    TWIN_ALIASES_ALL = TWIN_SCALAR_CHAR,
    TWIN_ALIASES_POINTERS = TWIN_SCALAR_COUNT
};

static inline unsigned twin_alias_class(twin_scalar scalar)
{
    const twin_scalar_info *info = &twin_scalars[scalar];
    if (info->size == 1) {
        return TWIN_ALIASES_ALL;
    }
    return info->is_float || info->is_signed ? scalar : scalar - 1;
}

/* The lvalue of a LOAD or STORE in the user's code. */
typedef struct twin_ir_lvalue {
    unsigned alias_class;
    const char *type_name;
    twin_place owner; /* the definition of the struct whose member it is; else line 0 */
    bool is_named;    /* it is part of a variable, and no pointer leads to it */
} twin_ir_lvalue;

/* What a function does that calls for a closer look at accesses. Each is a set of address spaces,
 * with a bit for each twin_space. */
typedef struct twin_ir_hazards {
    unsigned puns;  /* it makes a pointer that may not suit the type of what it points to */
    unsigned casts; /* or may not suit its alignment, or its being const */
    unsigned keeps; /* it assigns or returns a pointer, which may so outlive its variable */
} twin_ir_hazards;

#endif
