/* The most that the parser takes. Input past any of these is refused where it passes it. */
#ifndef TWIN_EMU_FRONT_BOUNDS_H
#define TWIN_EMU_FRONT_BOUNDS_H

#include <stdint.h>

enum {
    /* Brackets, blocks, prefix operators, declarators and initialisers inside each other. Clang
     * stops at 256 brackets. The parser recurses no deeper than this. */
    TWIN_MAX_NESTING = 1024,

    /* The height of an expression's tree, and the length of a chain of `else if`. The parser and
     * the evaluator walk chains in loops; a stage that recurses down them needs a stack to suit. */
    TWIN_MAX_CHAIN = 32768,

    /* Pointers, arrays and records inside each other, by way of typedefs too. */
    TWIN_MAX_TYPE_DEPTH = 256,

    TWIN_MAX_PARAMETERS = 4096,
    TWIN_MAX_OVERLOADS = 1024, /* of one of the user's names */
    TWIN_MAX_ALIGNMENT = 1 << 28,
    TWIN_MAX_INITIALISER_ITEMS = 1 << 22 /* in all of a unit, after ranges are expanded */
};

/* The size of any one type. */
#define TWIN_MAX_OBJECT_BYTES (UINT64_C(1) << 40)

#endif
