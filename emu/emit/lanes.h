/* What the parts of the lanes emitter share.
 *
 * A vector value has one C variable for each of the warp's vectors, its parts, which are numbered
 * row by row. Any other has one for each row, or one in all. `on` is the mask of the work-items
 * that are running; code that touches memory is reached only if there is one. */
#ifndef TWIN_EMU_EMIT_LANES_H
#define TWIN_EMU_EMIT_LANES_H

#include "emu/analysis/liveness.h"
#include "emu/analysis/uniformity.h"
#include "emu/emit/writer.h"

/* The most words in one merged access: see TWIN_IR_FIELD. */
#define TWIN_MOST_FIELDS 4

typedef struct twin_lanes_emitter {
    twin_c_writer *w;
    const twin_ir_func *func;
    twin_warp warp;
    uint32_t parts;
    twin_uniformity uniformity;
    twin_liveness live;
    twin_step step;
    bool full;                /* every work-item of the warp is known to be on */
    bool partial;             /* some work-item is known to be off */
    const twin_ir_inst *loop; /* the innermost around what is being written, or NULL */
    uint32_t inline_accesses; /* how many lane-by-lane accesses have been written inline */
    const twin_ir_inst *fields[TWIN_MOST_FIELDS]; /* of a record that is not complete yet */
    uint32_t field_count;
    const twin_ir_inst **kept; /* the values that the frame holds */
    size_t kept_count;
} twin_lanes_emitter;

/* lanes_names.c: the C for values. */

const char *twin_vector_type(twin_ir_type type);

/* How many C variables a value of this shape takes, what their type is, and one's name. */
uint32_t twin_lanes_count(const twin_lanes_emitter *l, twin_lane_shape shape);
const char *twin_lanes_type(twin_ir_type type, twin_lane_shape shape);
const char *twin_lanes_part(twin_lanes_emitter *l, const char *name, uint32_t index,
                            uint32_t count);

twin_lane_shape twin_lanes_shape(const twin_lanes_emitter *l, const twin_ir_inst *value);

/* The C for one part of a vector, and for any other value, its first lane in row `index`. */
const char *twin_lanes_name(twin_lanes_emitter *l, const twin_ir_inst *value, uint32_t index);

/* One part of any value, as a vector. */
const char *twin_lanes_vector(twin_lanes_emitter *l, const twin_ir_inst *value, uint32_t part);

/* One part of `on`, or TW_ALL. */
const char *twin_lanes_mask(twin_lanes_emitter *l, uint32_t part);

/* Whether any work-item is on in `count` parts from `first`. */
const char *twin_lanes_any(twin_lanes_emitter *l, uint32_t first, uint32_t count);

/* Whether every work-item is on. */
const char *twin_lanes_all(twin_lanes_emitter *l);

/* Declares one of a value's variables. */
void twin_lanes_define(twin_lanes_emitter *l, const twin_ir_inst *value, uint32_t index,
                       const char *code);

/* Whether a value that is live over this span crosses a barrier, and so is kept in the frame. */
bool twin_lanes_crosses_barrier(const twin_lanes_emitter *l, twin_span span);

/* A value that is needed after a barrier is stored once, and loaded again after each. */
void twin_lanes_keep(twin_lanes_emitter *l, const twin_ir_inst *value);
void twin_lanes_reload(twin_lanes_emitter *l, const twin_ir_inst *barrier);

/* lanes_operations.c: the C for a part of a pure instruction, or NULL if vectors lack it. */
const char *twin_lanes_operation(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t part);

/* lanes_memory.c: writes a LOAD or STORE, and keeps its value. A record is written at its last
 * field. */
void twin_lanes_access(twin_lanes_emitter *l, const twin_ir_inst *access);

/* The address that a PTRADD with TWIN_IR_ADDRESSES gives, from the C for its operands. */
const char *twin_lanes_address(twin_lanes_emitter *l, const twin_ir_inst *address, const char *root,
                               const char *offset);

/* lanes_prefetch.c: writes what should precede an access of `size` bytes for each work-item. */
void twin_lanes_prefetch(twin_lanes_emitter *l, const twin_ir_inst *access, unsigned size);

/* lanes_serial.c: writes any instruction without blocks as a loop over the lanes that are on. */
void twin_lanes_serial(twin_lanes_emitter *l, const twin_ir_inst *inst);

/* lanes_control.c: writes the function's statements. */
void twin_lanes_body(void *lanes);

/* warp.c: chooses the warp for a kernel and a grid, from what the kernel does. */
typedef struct twin_vectorised {
    twin_ir_func *func; /* after all the passes for lanes */
    twin_warp warp;
    bool by_rows; /* as in tw_code */
    /* Plain is faster: the kernel is little more than a short divergent loop of indirect loads, as
     * in the product of a CSR matrix and a vector. docs/translator.md has the figures. */
    bool prefer_scalar;
} twin_vectorised;

/* `readable` code is for people: it has one vector, and no loop is unrolled for its stride. */
twin_vectorised twin_warp_choose(twin_arena *arena, const twin_emit_input *input,
                                 const twin_ir_func *entry, twin_grid grid, bool readable);

#endif
