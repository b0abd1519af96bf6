/* What the emitters share: lines, names, and where a function's objects live. */
#ifndef TWIN_EMU_EMIT_WRITER_H
#define TWIN_EMU_EMIT_WRITER_H

#include "emu/emit/emit.h"

/* Why something that the source does is slower in lanes than it could be. */
typedef struct twin_remark {
    const twin_ir_site *site; /* may be NULL */
    const char *text;
} twin_remark;

typedef struct twin_remarks {
    twin_remark *items;
    size_t count;
    const char *declined; /* why a launch would not use the code at all, or NULL */
} twin_remarks;

typedef struct twin_c_writer {
    twin_arena *arena;
    const twin_emit_input *input;
    twin_text *out;
    int depth;
    bool quotes_source;
    const char *quoted;      /* the statement that was quoted last */
    const char *helper_kind; /* in their names, as twin_name() takes it */
    bool *written;           /* by function id */
    uint64_t spill_bytes;    /* taken so far */
    bool uses_maths, uses_own_floats, uses_own_doubles;
    const char **elements; /* the kinds that lanes has accessed: see support/lanes_elements.h */
    size_t element_count;
    twin_remarks *remarks; /* NULL unless they are wanted */
    uint32_t lanes;        /* in a vector; 0 until lanes has written something */
} twin_c_writer;

void twin_c_writer_start(twin_c_writer *w, twin_arena *arena, const twin_emit_input *input,
                         twin_text *out);

/* Writes one indented line. One that starts with '}' or ends with '{' changes the indentation. */
void twin_write(twin_c_writer *w, const char *format, ...) TWIN_PRINTF(2, 3);

/* Moves the text from `middle` on in front of the text from `start` on. */
void twin_write_rotate(twin_c_writer *w, size_t start, size_t middle);

/* Quotes the instruction's statement in a comment, if that is wanted and it is a new one. */
void twin_write_source(twin_c_writer *w, const twin_ir_inst *inst);

/* Records a remark on the instruction, if they are wanted. */
void twin_write_remark(twin_c_writer *w, const twin_ir_inst *inst, const char *text);

/* Opens an endless loop, from which monitored code can be called back. */
void twin_write_loop(twin_c_writer *w);

/* Appends a support header, without its includes of the others. */
void twin_write_support(twin_text *out, const char *name);

#define twin_string(w, ...) twin_arena_format((w)->arena, __VA_ARGS__)

/* The user's name, made safe for C and unique by `kind` and `id`. */
const char *twin_name(twin_c_writer *w, const char *name, const char *kind, uint32_t id);
const char *twin_var_name(twin_c_writer *w, const twin_ir_var *var);
const char *twin_func_name(twin_c_writer *w, const twin_ir_func *func);

/* The C for a value that needs no statement of its own (a CONST, PARAM or ADDR), else NULL. */
const char *twin_fixed_value(twin_c_writer *w, const twin_ir_func *func, const twin_ir_inst *value);

/* The C for an instruction on one work-item, given the C for its operands, each of which is
 * evaluated once. It reads the work-item from `item`. Not for control, variables or calls. */
const char *twin_scalar_code(twin_c_writer *w, const twin_ir_inst *inst, const char *const *args);

/* Puts operands into a pattern: $a to $e are `args`, $t and $s the unsigned and signed names of the
 * instruction's type, $T and $S those of its first operand's, $m the width of $t less one, and $f
 * the suffix of its functions in libm. */
const char *twin_expand(twin_c_writer *w, const char *pattern, const twin_ir_inst *inst,
                        const char *const *args);

/* The pattern that calls a MATH instruction's function, on the type that `type` expands to. */
const char *twin_math_pattern(twin_c_writer *w, const twin_ir_inst *inst, const char *type);

/* An expression without the parentheses around the whole of it. */
const char *twin_bare(twin_c_writer *w, const char *expression);

/* A kernel's body as the function that takes one work-item or warp to its next barrier. */
typedef struct twin_step {
    const char *name;
    const twin_ir_func *func;
    uint32_t width, rows;     /* as in tw_code */
    bool by_rows, transposed; /* likewise */
    bool resumes;             /* it has barriers, and so a frame */
    bool sub_groups_wait;     /* some of them are sub-group barriers */
    const char **fields;      /* the declarations in the frame */
    size_t field_count;
    uint32_t *resume_points;
    size_t resume_point_count;
    uint64_t local_bytes;
    const char *linkage; /* of its tw_code */
} twin_step;

void twin_step_add_field(twin_c_writer *w, twin_step *step, const char *type, const char *name);

/* Declares a pointer to each object that the function uses. `step` is NULL for a helper. */
void twin_write_objects(twin_c_writer *w, const twin_ir_func *func, twin_step *step);

/* Stops at a barrier, and writes the label at which the step goes on. */
void twin_write_pause(twin_c_writer *w, twin_step *step, const twin_ir_inst *barrier);

/* Writes a step, the function that runs it over a group, and their tw_code, called `step->name`.
 * `body` writes the statements, and adds to `step` what they need. */
void twin_write_step(twin_c_writer *w, twin_step *step, void (*body)(void *context), void *context);

/* Writes, in plain, the functions that `func` calls and that the file does not have yet. */
void twin_write_callees(twin_c_writer *w, const twin_ir_func *func);

/* The statement that calls a function written so. Its results go to the lvalues `results`. */
const char *twin_call_code(twin_c_writer *w, const twin_ir_inst *call, const char *const *args,
                           const char *const *results);

/* Each writes a kernel as the tw_code `name`. */
void twin_write_plain(twin_c_writer *w, const twin_ir_func *entry, const char *name,
                      const char *linkage);
void twin_write_lanes(twin_c_writer *w, const twin_ir_func *entry, const twin_grid *grid,
                      const char *name, const char *linkage);

/* The first appends the support headers that are the same for every instruction set. The second
 * appends the other headers that the written code needs. */
void twin_write_shared_support(twin_text *out);
void twin_write_isa_support(twin_c_writer *w);

/* Puts the support headers that the text from `start` on needs in front of it. */
void twin_write_head(twin_c_writer *w, size_t start);

#endif
