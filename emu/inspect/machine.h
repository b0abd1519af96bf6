/* The state of the instrumented twin, and what its parts ask of each other. */
#ifndef TWIN_EMU_INSPECT_MACHINE_H
#define TWIN_EMU_INSPECT_MACHINE_H

#include "core/map.h"
#include "emu/inspect.h"
#include "emu/inspect/bound.h"
#include "emu/inspect/code.h"
#include "emu/inspect/storage.h"

#define TWIN_INLINE static inline __attribute__((always_inline))

/* A value that OpenCL does not define is poisoned: it carries why, and the operation that made it.
 * It is a fault once it reaches an output, a branch or an address. The graver kind prevails. */
typedef enum twin_poison_kind {
    TWIN_POISON_DEVICES_CHOICE = 1,
    TWIN_POISON_OVERFLOW,
    TWIN_POISON_UNDEFINED,
    TWIN_POISON_BLANK, /* just as it was read from a buffer's unset bytes, so it may be copied */
    TWIN_POISON_UNSET
} twin_poison_kind;

#define TWIN_POISON(kind, at) ((uint32_t)(kind)*TWIN_MOST_OPS + (uint32_t)(at))

/* A value may be unset in part. The upper half of its poison then says which bits are set: see
 * partial.c. This is the poison without that. */
static inline uint32_t twin_poison_origin(uint64_t poison)
{
    return (uint32_t)poison;
}

static inline twin_poison_kind twin_poison_kind_of(uint64_t poison)
{
    return (twin_poison_kind)(twin_poison_origin(poison) / TWIN_MOST_OPS);
}

/* The poison of what is computed from a value that has this one. */
static inline uint64_t twin_poison_used(uint64_t poison)
{
    return twin_poison_kind_of(poison) == TWIN_POISON_BLANK
               ? TWIN_POISON(TWIN_POISON_UNSET, poison % TWIN_MOST_OPS)
               : twin_poison_origin(poison);
}

/* A record of an access has room for the work-items of a group this large. */
#define TWIN_MOST_GROUP_ITEMS (UINT32_C(1) << 13)

/* The two kinds of shared memory, as bits of a fence's flags and as indices. */
enum {
    TWIN_SHARED_LOCAL,
    TWIN_SHARED_GLOBAL,
    TWIN_SHARED_KINDS
};

typedef struct twin_register {
    uint64_t bits;
    uint64_t poison;
} twin_register;

typedef enum twin_item_state {
    TWIN_ITEM_READY,
    TWIN_ITEM_AT_BARRIER,
    TWIN_ITEM_AT_SUB_GROUP_BARRIER,
    TWIN_ITEM_AT_YIELD,
    TWIN_ITEM_STUCK, /* in a loop that only another work-item could end */
    TWIN_ITEM_DONE
} twin_item_state;

/* Times are the machine's `clock`. */
typedef struct twin_item {
    twin_register *regs;
    uint64_t private_offset;
    uint32_t at; /* its next operation */
    twin_item_state state;
    uint32_t id[3], linear;
    uint32_t team; /* the first of those that it can be ordered with, short of a barrier */
    uint32_t turns[TWIN_MOST_COUNTED_LOOPS + 1]; /* by `depth`, of the loops that it is in */

    uint32_t sub_group_met[TWIN_SHARED_KINDS]; /* its last sub-group barrier with that fence */
    uint32_t fenced[TWIN_SHARED_KINDS];        /* its last fence */
    uint32_t published[TWIN_SHARED_KINDS];     /* the last fence that an atomic followed */
    uint32_t acquired;                         /* when it last read an atomic */

    twin_bound *bounds;
    bool *doubts; /* by fork: it took a branch there that a device may not */
    uint32_t doubt_count;
    uint64_t strayed;  /* by storage, modulo 64: a device may have stored there where it did not */
    bool swapping;     /* it has just made a compare-and-swap that is part of a known update */
    bool is_anonymous; /* in bounds by ticket, it has drawn one: it stands for any that may */
    bool has_last_ticket;
    uint64_t last_sum;
    double last_terms[2];
} twin_item;

/* What the checks have learnt of a site, which the bounds need from the start. */
typedef struct twin_site_facts {
    bool contended;      /* an atomic that other work-items' atomics are not ordered with */
    bool mixed;          /* with ones that it does not commute with */
    bool unordered;      /* a plain access whose order with another work-item's is open */
    bool raced;          /* and that is a fault */
    uint32_t told;       /* 1 more than the site of the last race that was reported with it */
    uint32_t met;        /* likewise, of the last atomic that it was found to contend with */
    uint32_t unset_view; /* where a load first found nothing */
    uint64_t unset_offset;
} twin_site_facts;

/* The values that atomic additions have found and left in one view. */
typedef struct twin_counter {
    bool used, uneven, rises, falls;
    bool is_open; /* a device may make other additions than the twin */
    bool issued;  /* a ticket has been bounded as if it could not */
    int64_t step; /* the first */
    int64_t least, most, least_after, most_after;
} twin_counter;

/* What the bounds by ticket have learnt so far. Storages are bits, as in `strayed`. */
typedef struct twin_tickets {
    twin_arena arena;
    twin_map counters;
    uint32_t round;
    bool grew;                    /* this round assumed too little of some work-item */
    uint64_t drawn_from, updated; /* by draws, and by other atomics */
} twin_tickets;

/* One account of what a device may leave in memory. */
typedef struct twin_account {
    twin_storage *storages;
    uint64_t strays;
} twin_account;

/* Who made an access. */
typedef struct twin_actor {
    uint64_t group;
    uint32_t linear;
    bool known;
} twin_actor;

/* Notices that registers and memory come round to the same state. */
typedef struct twin_watch {
    twin_register *snapshot;
    uint64_t turns, next_look, window_end, changes;
    uint64_t next_proof; /* in iterations */
    uint64_t began;      /* the machine's `operations` then */
    uint32_t at;
    size_t differing; /* the register that was different last time */
} twin_watch;

/* The first work-item found waiting for a store to `polled`. */
typedef struct twin_waiter {
    const twin_view *polled;
    uint64_t changes;
    twin_fault_site site;
} twin_waiter;

/* Of two reasons, the later one here prevails. */
typedef enum twin_stop {
    TWIN_RUNNING,
    TWIN_STOP_RESTART, /* an assumption made for speed has proved wrong, and is mended */
    TWIN_STOP_FAULT,   /* the launch cannot go on */
    TWIN_STOP_BUDGET,
    TWIN_STOP_CAPACITY,
    TWIN_STOP_TIME,
    TWIN_STOP_MEMORY
} twin_stop;

typedef enum twin_pass {
    TWIN_PASS_BACKWARDS, /* last work-item first, only to see whether any waits for an earlier one
                          */
    TWIN_PASS_CHECKS,
    TWIN_PASS_BOUNDS
} twin_pass;

struct twin_inspection {
    twin_arena arena;
    const twin_ir_module *ir;
    const twin_signature *signature;
    const twin_launch *launch;
    twin_inspect_options options;
    twin_freedom freedom;
    size_t kernel;
    twin_range range;
    uint64_t groups[3];
    uint32_t sub_group_size;
    bool uses_sub_groups;

    twin_code code; /* of the pass at hand */
    twin_site_facts *facts;
    twin_counter *counters; /* by view */
    unsigned local_granule_shift;
    twin_storage *storages; /* the launch's memories, then constants and the program's variables */
    size_t storage_count;
    twin_view *views; /* without the storages that each machine has its own of */
    size_t view_count;
    uint64_t private_bytes; /* of one work-item */

    twin_inspect_report report;
    twin_fault *faults;
    uint32_t *unset_reads; /* by fault: 1 more than the site that read an unset value, or 0 */
    twin_map told, races_told;
    bool dropped_faults;
    uint8_t **left_unset;           /* by memory: see twin_inspection_unset() */
    const twin_ir_inst *last_store; /* to the watched byte */
    twin_actor last_storer;
    twin_fault_site last_site;
    twin_text last_action;

    unsigned turn;   /* of the checks, where granules share their records */
    bool in_batches; /* until they prove not to do for the pass at hand */
    double deadline;
    uint64_t budget; /* of each run of the pass at hand */
    bool bounded;
    twin_tickets *tickets;  /* while the bounds by ticket are worked out */
    twin_account by_ticket; /* its `storages` are NULL if there are no such bounds */
    uint64_t strays;
    uint64_t staged, delivered; /* shuffled values stored to local memory, and copied out of it */
};

/* One thread's view of a pass, and the group that it is running. */
typedef struct twin_machine {
    twin_inspection *in;
    const twin_code *code;
    twin_pass pass;
    twin_stop stop;
    twin_arena arena;
    twin_view *views;
    size_t view_count;
    twin_storage *own; /* private memory, then the local variables */
    size_t own_count;
    twin_item *items;
    bool together; /* work-items pause, so each has a slot; else they share one */
    uint32_t slots;
    struct twin_batches *batches; /* NULL if work-items run one by one; else `items` has just one */
    bool shares;                  /* other machines are running too */

    uint64_t group, group_id[3], first_id[3];
    uint32_t size[3], count;
    uint32_t team_size;

    /* The clock ticks whenever accesses may come to be ordered. */
    uint32_t clock, group_began, barrier_met[TWIN_SHARED_KINDS], group_acquired;
    uint32_t clock_limit;
    uint32_t *began;          /* by group */
    uint32_t *group_released; /* by group: its last barrier that an atomic followed */
    uint32_t *item_released;  /* by group and work-item: as `published`, for global memory */
    bool has_fenced[TWIN_SHARED_KINDS]; /* so that an atomic may have published something */
    bool orders_softly;                 /* there is more to ordering than barriers */

    uint64_t changes;
    const twin_view *polled;
    twin_watch item_watch, group_watch;
    twin_waiter waiter;
    uint64_t operations;      /* that it has been charged */
    uint64_t clock_read;      /* at so many of them */
    const twin_op *long_loop; /* that was running when it stopped */
    uint32_t *told;           /* by operation: a bit for each kind of finding that it has had */

    bool bounds_quickly; /* quick_bounds.c holds for its floats */
    bool local_blurred;
    uint64_t group_strayed;
    uint64_t strays, staged, delivered;

    struct twin_detours *detours;
    uint32_t open_forks; /* whose two ways are being followed */
    bool is_phantom;     /* the work-item is on a way that the twin does not take */
    int64_t credit;      /* the group's branches, less those of its phantoms */
} twin_machine;

/* Where an access lands. */
typedef struct twin_spot {
    const twin_view *view;
    twin_storage *storage;
    uint64_t offset; /* in the view */
    uint64_t index;  /* in the storage */
} twin_spot;

static inline uint32_t twin_op_index(const twin_machine *m, const twin_op *op)
{
    return (uint32_t)(op - m->code->ops);
}

static inline uint64_t twin_storage_bit(const twin_machine *m, const twin_storage *global)
{
    return UINT64_C(1) << (global - m->in->storages) % 64;
}

static inline uint64_t twin_op_address(const twin_op *op, const twin_register *regs)
{
    return regs[op->a].bits +
           (uint64_t)twin_signed_of(regs[op->c].bits, op->index_shift) * op->scale;
}

/* False if any of the bytes is outside what the pointer was made from. */
static inline bool twin_spot_find(const twin_machine *m, const twin_item *item, uint64_t pointer,
                                  unsigned size, twin_spot *out)
{
    uint64_t number = pointer >> TWIN_VIEW_SHIFT;
    const twin_view *view = &m->views[number < m->view_count ? number : 0];
    uint64_t offset = pointer - view->address;
    uint64_t start = view->offset + (view->space == TWIN_SPACE_PRIVATE ? item->private_offset : 0);
    *out = (twin_spot){view, view->storage, offset, start + offset};
    return offset < view->size && size <= view->size - offset;
}

/* views.c */

/* For an arena whose `escape` is set. */
void twin_views_make(twin_inspection *in);
uint64_t twin_pointer_narrow(const twin_view *views, size_t count, uint64_t pointer);
uint64_t twin_pointer_widen(const twin_view *views, size_t count, uint64_t address);

/* machine.c */

/* False for want of memory. Either way it is to be released. */
bool twin_machine_start(twin_machine *m, twin_inspection *in, twin_pass pass, bool shares);
void twin_machine_release(twin_machine *m);

static inline void twin_machine_stop(twin_machine *m, twin_stop why)
{
    m->stop = why > m->stop ? why : m->stop;
}

/* Stops the machine for want of memory, unless `allocated`, which it gives back. */
bool twin_machine_has(twin_machine *m, bool allocated);

/* Whether the machine runs alone. If not, it stops so that the pass starts again on one thread:
 * findings, and changes to what all machines use, are for that alone. */
bool twin_machine_is_alone(twin_machine *m);

/* Whether it is alone, and runs one work-item at a time. If not, it stops likewise. */
bool twin_machine_can_report(twin_machine *m);

/* batch.c. The second is for an arena whose `escape` is set, and the third runs a group. */
bool twin_batches_suit(const twin_inspection *in);
void twin_batches_make(twin_machine *m);
void twin_batches_run(twin_machine *m);

/* schedule.c */
void twin_group_run(twin_machine *m, uint64_t group);

/* execute.c: runs a work-item until it pauses or ends, or the machine stops. */
void twin_item_run(twin_machine *m, twin_item *item);

/* queries.c */
uint64_t twin_query(const twin_machine *m, const twin_item *item, const twin_ir_inst *inst,
                    uint64_t operand);

/* Whether it can give two work-items different answers. */
bool twin_query_is_personal(const twin_ir_inst *inst);

/* progress.c: loops that do not end. Each is false if the work-item or group is to stop. */
void twin_watch_start(const twin_machine *m, twin_watch *watch);
bool twin_progress_item(twin_machine *m, twin_item *item, const twin_op *repeat);
bool twin_progress_group(twin_machine *m, const twin_item *item);

/* Stops the machine if it is past its time or, for the second, its budget. */
void twin_progress_time(twin_machine *m);
void twin_progress_charge(twin_machine *m);

/* Reports the waiter, if its wait has ended or, with `last_chance`, if it never can. */
void twin_progress_settle(twin_machine *m, bool last_chance);

/* endless.c */
typedef struct twin_loop_proof {
    const twin_op *loop;     /* the outermost that is endless; NULL if there is no proof */
    const twin_view *polled; /* unless another work-item changes this */
} twin_loop_proof;

/* For a work-item that has come to `at`, a REPEAT or a pause. `effort` is in operations. */
twin_loop_proof twin_loop_prove(twin_machine *m, const twin_item *item, const twin_op *at,
                                int64_t effort);

/* access.c */
void twin_access_load(twin_machine *m, twin_item *item, const twin_op *op);
void twin_access_store(twin_machine *m, twin_item *item, const twin_op *op);
void twin_access_atomic(twin_machine *m, twin_item *item, const twin_op *op);
void twin_access_declare(twin_machine *m, const twin_item *item, const twin_op *op);

/* Reports the poisoned values that global memory is left with. */
void twin_access_finish(twin_machine *m);

/* The number that an IMAGE_INFO names. */
uint64_t twin_image_field(const twin_image_layout *image, const char *name);

/* What an atomic leaves in place of `old`. */
uint64_t twin_atomic_result(const twin_op *op, const twin_register *regs, uint64_t old);

/* The pure operation that it applies, on its own types; CONST if there is none. */
twin_ir_inst twin_atomic_operation(const twin_op *op, twin_ir_inst *args[2]);

/* partial.c: values and bytes of which only some bits are set. Sizes are in bytes. */

/* The poison of an operation's result, given that of its operands taken whole. */
uint64_t twin_partial_result(const twin_op *op, uint64_t poison, twin_register a, twin_register b);

/* The poison of a value that has `origin` in all but the bits that are `set`. */
uint64_t twin_partial_make(uint32_t origin, uint64_t set, unsigned size);
uint64_t twin_partial_bits_set(uint64_t poison, unsigned size);

/* A storage's entry in `poison`, and its parts. */
uint32_t twin_partial_byte(uint32_t origin, uint8_t set);
uint32_t twin_partial_byte_origin(uint32_t entry);
uint8_t twin_partial_byte_set(uint32_t entry);

/* races.c */
void twin_race_read(twin_machine *m, const twin_item *item, const twin_op *op,
                    const twin_spot *spot);
void twin_race_write(twin_machine *m, const twin_item *item, const twin_op *op,
                     const twin_spot *spot, bool changes);
void twin_race_fence(twin_machine *m, twin_item *item, uint64_t flags);
void twin_race_atomic(twin_machine *m, twin_item *item, const twin_op *op, uint64_t order);
void twin_race_barrier(twin_machine *m, uint64_t flags);

/* For global memory, while other threads run other groups. False if the access may race. */
bool twin_race_record_shared(const twin_machine *m, const twin_item *item, const twin_op *op,
                             const twin_spot *spot, bool writes);
uint32_t twin_clock_tick(twin_machine *m);

/* A fence's flags name this kind of memory. */
bool twin_fence_covers(uint64_t flags, int kind);

twin_actor twin_stamp_actor(const twin_machine *m, twin_stamp stamp);

/* faults.c */
typedef enum twin_sink {
    TWIN_SINK_ADDRESS,
    TWIN_SINK_BRANCH,
    TWIN_SINK_OUTPUT
} twin_sink;

twin_actor twin_item_actor(const twin_machine *m, const twin_item *item);

/* Adds the work-item to `action`, which the site then borrows. */
twin_fault_site twin_fault_site_of(const twin_inspection *in, twin_text *action,
                                   const twin_ir_inst *inst, twin_actor actor);

/* `verb` is followed by the work-item, if that is known. */
twin_fault_site twin_fault_site_make(twin_machine *m, const twin_ir_inst *inst, const char *verb,
                                     twin_actor actor);

/* Keeps the first of each kind at each place. `format` gives its message. */
void twin_fault_add(twin_machine *m, twin_fault fault, const char *format, ...) TWIN_PRINTF(3, 4);

bool twin_fault_is_told(const twin_machine *m, uint64_t poison, twin_sink sink);

/* `output` is where an output was stored, and else NULL. */
void twin_fault_poison(twin_machine *m, uint64_t poison, twin_sink sink, const twin_ir_inst *use,
                       twin_actor actor, const twin_spot *output);
void twin_fault_outside(twin_machine *m, const twin_item *item, const twin_op *op,
                        const twin_spot *spot);
void twin_fault_misaligned(twin_machine *m, const twin_item *item, const twin_op *op,
                           const twin_spot *spot);
void twin_fault_race(twin_machine *m, const twin_item *item, const twin_op *op,
                     const twin_spot *spot, uint32_t other_site, twin_actor other);
void twin_fault_divergence(twin_machine *m, const twin_item *waiting, const twin_item *absent);

/* Drops the reads of unset values that are one side of a race: they only ran first. */
void twin_faults_drop_echoes(twin_inspection *in);

/* bounded.c: values and branches in the run that carries bounds. */

/* For a result that is poisoned, or has freedom, or operands that are not exact. */
void twin_bounded_value(twin_machine *m, twin_item *item, const twin_op *op, twin_register result);
void twin_bounded_doubt(twin_machine *m, twin_item *item, uint64_t fork);
void twin_bounded_blur_private(twin_machine *m, const twin_item *item);
void twin_bounded_stray(twin_machine *m, twin_item *item, uint64_t stores);

/* Each gives the next operation. */
const twin_op *twin_bounded_branch(twin_machine *m, twin_item *item, const twin_op *op, bool jumps);
const twin_op *twin_bounded_rejoin(twin_machine *m, twin_item *item, const twin_op *op);

/* detours.c. The first is for an arena whose `escape` is set; the rest give the next operation. */
void twin_detours_make(twin_machine *m);
const twin_op *twin_detour_start(twin_machine *m, twin_item *item, uint64_t fork,
                                 const twin_op *own, const twin_op *other);
const twin_op *twin_detour_pass(twin_machine *m, twin_item *item, const twin_op *own);
const twin_op *twin_detour_end(twin_machine *m, twin_item *item, const twin_op *rejoin);

/* bounded_access.c: accesses in the run that carries bounds. */
void twin_bounded_load(twin_machine *m, twin_item *item, const twin_op *op);
void twin_bounded_store(twin_machine *m, twin_item *item, const twin_op *op);
void twin_bounded_atomic(twin_machine *m, twin_item *item, const twin_op *op);

/* Whether every device makes this same atomic addition. */
bool twin_addition_is_sure(const twin_machine *m, const twin_item *item, const twin_op *op);

/* tickets.c: atomics in the run for bounds by ticket. Each stops it where those cannot be had. */
bool twin_ticket_draw(twin_machine *m, twin_item *item, const twin_op *op, const twin_spot *spot,
                      const twin_operand *ticket);
void twin_ticket_pass_by(twin_machine *m, const twin_item *item, const twin_spot *spot);

/* quick_bounds.c, for as much freedom as suits it. It sets the bound of `op`'s result, or is false
 * and leaves that to twin_bounded_value(). */
bool twin_quick_bounds_suit(const twin_freedom *f);
bool twin_quick_bound(const twin_op *op, const twin_freedom *freedom, const twin_register *r,
                      twin_bound *bounds, uint64_t result);

/* Field by field, which in the interpreter's loop is much faster than assigning the whole. */
TWIN_INLINE void twin_bound_set(twin_bound *bound, twin_bound_kind kind, double low, double high)
{
    bound->kind = (uint8_t)kind;
    bound->is_ticket = bound->is_member = false;
    bound->low = low;
    bound->high = high;
}

/* ranges.c: bounds in memory. */
twin_operand twin_range_read(const twin_storage *storage, uint64_t index, twin_ir_type type);

/* With `shuffled`, the value is one of a set whose order is open. */
void twin_range_write(twin_storage *storage, uint64_t index, twin_ir_type type,
                      const twin_operand *value, bool shuffled);

/* The floating type of a size in bytes. */
twin_ir_type twin_float_type(unsigned size);

#endif
