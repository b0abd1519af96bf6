/* The bounds' tracker, made to follow a device's records. */
#ifndef TWIN_EMU_REPLAY_FOLLOWER_H
#define TWIN_EMU_REPLAY_FOLLOWER_H

#include "emu/bounds/access.h"
#include "emu/replay/recording.h"
#include "emu/replay/trace.h"

enum {
    /* A value's depth is how often its bound can have lost tightness since the last records: 0 if
     * it is exact. A bound that is deep and wide has blown up, and acquits nothing. */
    TWIN_MOST_DEPTH = 16,
    TWIN_BLOWN_UP = 0x7f,

    TWIN_HISTORY_LENGTH = 8192
};

/* What is kept beside the bytes of a memory. Each table is NULL until it is needed. */
typedef struct twin_store_shadow {
    uint32_t *stamps; /* of the stretch of a work-item's run that stored it last; else 0 */
    uint8_t *depths;  /* with a top bit for a product that may yet be fused */
    uint32_t *reads;  /* of local memory: the stamp of the first load since a barrier */
    bool is_read_only;
} twin_store_shadow;

typedef struct twin_followed_item {
    twin_item_trace trace;
    uint32_t next; /* record */
    uint8_t *depths;
    uint32_t first_stamp, stamp; /* since it last paused; since its last atomic too */
} twin_followed_item;

/* Where the device first departs. */
typedef struct twin_first_departure {
    twin_departure_kind kind;
    size_t selected; /* the group, among those of the trace */
    uint64_t work_item[3], group[3];
    uint32_t item, record, stamp;
    uint32_t point; /* that the twin has come to; TWIN_NO_POINT at its end */
    twin_ir_type type;
    twin_bounded_value own;
    uint64_t actual;
} twin_first_departure;

#define TWIN_NO_POINT UINT32_MAX

/* An operation that a work-item has done. */
typedef struct twin_past_op {
    const twin_ir_inst *inst; /* NULL for a copy */
    bool is_leaf;             /* it is no function of its operands */
    bool is_record;           /* a copy by way of a point */
    uint64_t address;         /* of a store, which is a copy too; else 0 */
    uint64_t args[3], result;
    uint64_t from[3]; /* the numbers of the operations that gave its operands, or 0 */
} twin_past_op;

/* What one work-item did up to its departure. */
typedef struct twin_history {
    uint32_t item;
    bool is_over;
    twin_past_op ops[TWIN_HISTORY_LENGTH]; /* a ring, by their numbers, which start at 1 */
    uint64_t count;
    uint64_t *last_write; /* by register */
    uint32_t focus;       /* the last FOCUS, or 0 */
    uint64_t *operands;   /* the last bits of each point */
} twin_history;

struct twin_replay {
    twin_arena arena;
    const twin_module *user_module;
    const twin_launch *user_launch;
    twin_syntax *original, *expanded;
    twin_source_unit unit; /* that `recording` is of */
    size_t unit_index;
    twin_recording recording;

    twin_launch device_launch, twin_launch;
    twin_memory *device_trace; /* the last of its launch's memories */
    twin_arg *trace_arg;
    twin_trace_layout layout;

    twin_module *module; /* of the twin's text, as are the rest */
    twin_vm vm;
    twin_bounds bounds;
    twin_store_shadow *stores; /* of the vm's memories */
    uint32_t last_stamp;
    bool is_strict, synchronises;
    twin_ir_op local_atomic; /* that all on local memory are; CMPXCHG if they are not all alike */

    twin_replay_report report;
    twin_first_departure first;
};

typedef struct twin_follower {
    twin_bound_tracker t; /* first, so that a hook can cast it */
    twin_replay *replay;
    const void *trace;
    size_t selected;
    twin_followed_item *items, *item;  /* by slot, and the one that is running */
    twin_store_shadow *own_stores;     /* of the machine's own memories */
    uint32_t group_stamp, epoch_stamp; /* the first of the group, and since its last barrier */
    bool has_lost_item, is_lost;       /* one was given up; and the rest may depend on it */
    twin_bounded_value given;          /* by the next load from a slot */
    uint8_t given_depth;
    uint64_t *shifts; /* by region: its address on the device less the twin's, once that is known */
    bool *has_shift;
    twin_history *history; /* or NULL */
} twin_follower;

/* follow.c: follows the selected groups from `first` up to `end`, or to a departure. */
twin_status twin_follow(twin_replay *replay, const void *trace, size_t first, size_t end,
                        uint64_t operations, twin_history *history);

/* Counts a step that cannot be judged. `point` may be TWIN_NO_POINT. */
void twin_follower_skip(twin_follower *f, uint32_t point);

/* steps.c. Judges what the twin stores to a point's slot. False if the work-item cannot go on. */
bool twin_follower_reach(twin_follower *f, const twin_op *op, uint32_t point);
void twin_follower_finish_item(twin_follower *f);

/* The depth of an operation's result, from its operands' depths and its bound. */
uint8_t twin_depth_of(const twin_op *op, const uint8_t *depths, const twin_bounded_value *result);

/* memory.c: accesses, of which other work-items may have a part. */
void twin_follower_load(twin_follower *f, const twin_op *op);
void twin_follower_store(twin_follower *f, const twin_op *op);
void twin_follower_atomic(twin_follower *f, const twin_op *op);
void twin_store_shadow_release(twin_store_shadow *shadow);

/* A float that is a product before its rounding, as tightly as a bound can say. */
twin_bound twin_unrounded_around(twin_ir_type type, uint64_t bits);

/* causes.c. The first is called before the operation's result is in its register. */
void twin_history_add(twin_history *history, const twin_op *op, const twin_register *regs,
                      uint64_t result);
void twin_history_store(twin_history *history, const twin_op *op, const twin_register *regs);
void twin_history_load(twin_history *history, const twin_op *op, uint64_t address, uint64_t result,
                       bool is_record);

/* The variant of the operations behind the last store that gives the device's bits. */
twin_departure_cause twin_history_explain(const twin_history *history, twin_ir_type type,
                                          uint64_t own, uint64_t actual);

/* describe.c */
twin_place twin_point_place(const twin_recording *r, uint32_t point);

/* For an arena whose `escape` is set, as is the replay's. */
void twin_departure_describe(const twin_replay *replay, const void *trace,
                             const twin_history *history, twin_arena *arena, twin_departure *out);

#endif
