/* A unit's source with records inserted. The user's text is only added to, never changed.
 *
 * There are two texts, with the same points. At each, the device's appends to the work-item's
 * trace. The twin's stores the value to the point's slot, which is 8 bytes of the trace argument,
 * and loads it back: the follower takes over both accesses. */
#ifndef TWIN_EMU_REPLAY_RECORDING_H
#define TWIN_EMU_REPLAY_RECORDING_H

#include "emu/replay.h"
#include "emu/syntax.h"

#define TWIN_TRACE_PARAMETER " __global*restrict twin_trace" /* after `void` */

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
    TWIN_POINT_ADDRESS,    /* a pointer; the first into an object tells where that is */
    TWIN_POINT_ASSUMPTION, /* a choice of the device's that the twin has taken for granted */

    /* Only the twin has these. */
    TWIN_POINT_CONDITION, /* it holds on the device if the next record is of the next point */
    TWIN_POINT_FOCUS,     /* an expression is about to be evaluated, and its operands follow */
    TWIN_POINT_OPERAND
} twin_point_kind;

/* Where a departure at a point is reported. Points in a function serve all of its calls. */
typedef enum twin_placing {
    TWIN_PLACED_AT_NODE,
    TWIN_PLACED_AT_CALL,  /* the last, of the function or built-in that the node names */
    TWIN_PLACED_AT_RETURN /* the last, in the node's function */
} twin_placing;

typedef struct twin_point {
    twin_point_kind kind;
    const twin_syntax_node *node; /* the assignment, declarator, condition, statement or function */
    const char *name;
    twin_scalar type;
    twin_placing placing;
    bool is_unordered; /* a device may come to it before or after another call's points */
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
    const twin_kernel_facts *facts;
    bool is_linked; /* other units may call its functions too, which therefore stay as they are */
    bool has_addresses;
    bool hides_statements, has_unordered_atomics;

    twin_placing placing; /* these two are given to each new point */
    bool is_unordered;

    twin_point *points;
    size_t point_count;
    twin_insertion *insertions;
    size_t insertion_count;
} twin_recording;

static inline const twin_syntax_node *twin_declarator_of(const twin_syntax_node *node)
{
    return twin_syntax_find(node, TWIN_SYNTAX_DECLARATOR);
}

static inline bool twin_recording_is_sparse(const twin_recording *r)
{
    return r->density == TWIN_DENSITY_LINES || r->density == TWIN_DENSITY_NO_LOOPS;
}

/* calls.c: adds the points of a kernel and of all that it calls. */
void twin_recording_instrument(twin_recording *r, const char *kernel);

/* statements.c */
void twin_recording_walk(twin_recording *r, const twin_syntax_node *function, bool is_kernel);

/* atomics.c */
bool twin_is_atomic_call(const twin_syntax_node *node);
void twin_record_atomics(twin_recording *r);

/* focus.c: adds the operands of each statement that a point may be placed at. */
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

/* Whether a value of an expression's or a declarator's type has records. */
bool twin_can_record(const twin_syntax_node *object);

/* "global" or "local" for a pointer to there, or an array there; else NULL. */
const char *twin_pointee_space(const twin_syntax_node *pointer);

/* text.c */

bool twin_recording_is(const twin_recording *r, uint32_t token, const char *text);

/* The token after the parenthesis that closes the one at `open`. */
uint32_t twin_recording_after_parentheses(const twin_recording *r, uint32_t open);

/* A block's first token after its brace, and after the pragmas that must come first. */
uint32_t twin_recording_inside(const twin_recording *r, const twin_syntax_node *block);

/* Whether text can go before a token, and whether the density lets records go there. */
bool twin_recording_has_gap(const twin_recording *r, uint32_t token);
bool twin_recording_allows(const twin_recording *r, uint32_t token);

/* Each inserts before a token, after what is there already. Only what goes before token 0 may have
 * line endings. The second gives both sides the same text. */
void twin_recording_insert(twin_recording *r, uint32_t token, const char *device, const char *twin);
void twin_recording_share(twin_recording *r, uint32_t token, const char *format, ...)
    TWIN_PRINTF(3, 4);
void twin_recording_mark(twin_recording *r, uint32_t token, twin_point_kind kind,
                         const twin_syntax_node *node);
void twin_recording_test(twin_recording *r, const twin_syntax_node *condition);
void twin_recording_assume(twin_recording *r, uint32_t token, const twin_syntax_node *function,
                           const char *expression);

/* A VALUE or an OPERAND for each scalar of an lvalue or a declarator. */
void twin_recording_add_values(twin_recording *r, uint32_t token, twin_point_kind kind,
                               const twin_syntax_node *node, const twin_syntax_node *object);

/* The same VALUEs for a variable of the records' own, which people know by `name`. */
void twin_recording_add_variable(twin_recording *r, uint32_t token, const twin_syntax_node *node,
                                 const twin_layout *layout, const char *variable, const char *name);

/* An ADDRESS, if the recording has them, for a variable after an operator that may be empty. */
void twin_recording_add_address(twin_recording *r, uint32_t token, const twin_syntax_node *node,
                                const char *prefix, const char *variable);

/* Puts a FOCUS before an expression, in parentheses with it. Its operands are to be added next. */
void twin_recording_open_focus(twin_recording *r, const twin_syntax_node *expression);

/* Some tokens, tidily spaced. */
const char *twin_recording_spell(const twin_recording *r, uint32_t first, uint32_t end);

const char *twin_recording_write(twin_recording *r, bool for_twin);

#endif
