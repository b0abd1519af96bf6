/* A unit's source with records inserted. The user's text is only added to, never changed.
 *
 * There are two texts, with the same points. At each, the device's appends to the work-item's
 * trace. The twin's stores the value to the point's slot, which is 8 bytes of the trace argument,
 * and loads it back: the follower takes over both accesses. */
#ifndef TWIN_EMU_REPLAY_RECORDING_H
#define TWIN_EMU_REPLAY_RECORDING_H

#include "emu/replay.h"
#include "emu/syntax.h"

enum {
    TWIN_SLOT_BYTES = 8
};

typedef enum twin_point_kind {
    /* These say that control came here. */
    TWIN_POINT_ENTRY, /* of a function */
    TWIN_POINT_BODY,  /* of a loop or an `if` */
    TWIN_POINT_LABEL,
    TWIN_POINT_JUMP,

    TWIN_POINT_VALUE,      /* a scalar that has just been assigned */
    TWIN_POINT_ASSUMPTION, /* a choice of the device's that the twin has taken for granted */

    /* Only the twin has these. */
    TWIN_POINT_CONDITION, /* it holds on the device if the next record is of the next point */
    TWIN_POINT_FOCUS,     /* an expression is about to be evaluated, and its operands follow */
    TWIN_POINT_OPERAND
} twin_point_kind;

typedef struct twin_point {
    twin_point_kind kind;
    const twin_syntax_node *node; /* the assignment, declarator, condition, statement or function */
    const char *name;
    twin_scalar type;
} twin_point;

/* Text to put at an offset of the syntax's. Either side's may be empty. */
typedef struct twin_insertion {
    uint32_t offset;
    int32_t order; /* among those at one offset */
    const char *device, *twin;
} twin_insertion;

/* Everything is in `arena`, whose `escape` is set while it grows. */
typedef struct twin_recording {
    twin_arena *arena;
    const twin_syntax *syntax;
    const twin_syntax *original; /* the same tokens, at their places in the user's files */
    twin_density density;
    bool hides_statements;

    twin_point *points;
    size_t point_count;
    twin_insertion *insertions;
    size_t insertion_count;
    const char *macros; /* that pass the trace on to each function that records */
} twin_recording;

/* instrument.c: adds the points of a kernel and of what it calls. With `is_linked`, other units may
 * call the functions too, which therefore stay as they are. */
void twin_recording_instrument(twin_recording *r, const char *kernel, bool is_linked,
                               bool uses_sub_groups);

/* Adds the operands of what a point records to the twin's text. Those of a function's entry and
 * parameters are the operands of each call. */
void twin_recording_focus(twin_recording *r, uint32_t point);

/* targets.c */

/* A run of tokens whose assignments are recorded together, after it. */
typedef struct twin_token_run {
    uint32_t first, end;
    bool variables_only; /* not all of it need have run, and memory may have changed since */
} twin_token_run;

/* Adds a VALUE for each scalar that the run assigns, and that is safe to read before token `at`. */
void twin_record_assignments(twin_recording *r, twin_token_run run, uint32_t at);

/* Whether every name in an expression is in scope before a token. */
bool twin_names_are_visible(const twin_syntax_node *expression, uint32_t token);

/* text.c */

/* Whether text can go before a token, and whether the density lets records go there. */
bool twin_recording_has_gap(const twin_recording *r, uint32_t token);
bool twin_recording_allows(const twin_recording *r, uint32_t token);

/* Each inserts before a token, after what is there already. */
void twin_recording_insert(twin_recording *r, uint32_t token, const char *device, const char *twin);
void twin_recording_mark(twin_recording *r, uint32_t token, twin_point_kind kind,
                         const twin_syntax_node *node);
void twin_recording_test(twin_recording *r, const twin_syntax_node *condition);
void twin_recording_assume(twin_recording *r, uint32_t token, const twin_syntax_node *function,
                           const char *expression);

/* A VALUE or an OPERAND for each scalar of an lvalue or a declarator. */
void twin_recording_add_values(twin_recording *r, uint32_t token, twin_point_kind kind,
                               const twin_syntax_node *node, const twin_syntax_node *object);

/* Puts a FOCUS before an expression, in parentheses with it. Its operands are to be added next. */
void twin_recording_open_focus(twin_recording *r, const twin_syntax_node *expression);

/* Some tokens, tidily spaced. */
const char *twin_recording_spell(const twin_recording *r, uint32_t first, uint32_t end);

const char *twin_recording_write(twin_recording *r, bool for_twin);

#endif
