/* What the preprocessor and the parser note of the source as it is written, for emu/syntax.h. */
#ifndef TWIN_EMU_FRONT_OUTLINE_H
#define TWIN_EMU_FRONT_OUTLINE_H

#include "emu/front/token.h"
#include "emu/front/types.h"
#include "emu/syntax.h"

/* What a name stands for: a variable, function or enumerator, or a record and a member's name. */
typedef struct twin_symbol {
    const void *owner;
    const char *member;
} twin_symbol;

/* The tokens that one rule of the grammar took, both ends included. */
typedef struct twin_phrase {
    twin_syntax_kind kind;
    const twin_token *first, *last, *at;
    const twin_type *type;
    twin_symbol symbol;
    bool is_lvalue;
    bool has_effects; /* itself, whatever its operands have */
} twin_phrase;

/* The tokens that a macro of the language gave. */
typedef struct twin_named_value {
    const twin_name *name;
    size_t first, count;
} twin_named_value;

typedef struct twin_outline {
    twin_phrase *phrases; /* of two with the same tokens, the inner comes first */
    size_t phrase_count;
    twin_named_value *values; /* in order */
    size_t value_count;
} twin_outline;

#endif
