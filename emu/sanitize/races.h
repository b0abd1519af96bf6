/* The race detector: happens-before, with shadow memory. Each granule of shared memory has a shadow
 * word for its writes and one for its reads. */
#ifndef TWIN_EMU_SANITIZE_RACES_H
#define TWIN_EMU_SANITIZE_RACES_H

#include "emu/sanitize/facts.h"
#include "emu/sanitize/findings.h"
#include "emu/sanitize/vector_clock.h"

/* The two kinds of shared memory, as indices. */
enum {
    TWIN_SHARED_LOCAL,
    TWIN_SHARED_GLOBAL,
    TWIN_SHARED_KINDS
};

/* Whether the flags of a fence or barrier name this kind of memory. */
static inline bool twin_fence_covers(uint64_t flags, int kind)
{
    return (flags & (kind == TWIN_SHARED_LOCAL ? 1u : 6u)) != 0;
}

/* Who accessed a granule, and when: see shadow_word.h. 0 for nobody. */
typedef uint64_t twin_shadow_word;

/* Of one memory. It starts out assuming whole words, and that nothing is both read and written. An
 * access that breaks an assumption drops it, and restarts the run. */
typedef struct twin_race_shadow {
    twin_shadow_word *writes, *reads; /* by granule; NULL until they are needed */
    int kind;
    unsigned granule_shift;

    /* Fine granules of a large memory would take too much room. Then 2 to this power of them share
     * an entry, and the launch is checked once for each slice. */
    unsigned sharing_shift;
    unsigned slice; /* which of those granules has the entry */

    uint32_t copy_count; /* async copies from it or to it that nothing has waited for */
    bool tracks_reads;
    bool read_untracked; /* a read has gone unrecorded in this run */

    /* Of local memory, by the time of the barrier before them: the last store, and the last read
     * that was not recorded since no store had come yet. */
    uint32_t stored_after, skipped_after;
    bool is_mixed; /* it is read and then written between two barriers, so no read is skipped */
} twin_race_shadow;

/* What all machines share, and what lasts from one run to the next. */
typedef struct twin_race_history {
    twin_race_shadow
        *shadows; /* by memory id. Those of local memory are patterns for a machine's */
    size_t shadow_count;
    twin_site_facts *facts;
    size_t site_count;
    uint32_t *last_raced, *last_contended; /* by site: 1 more than the other site */
    uint64_t most_words;                   /* of a memory whose granules are finer than a word */
    unsigned slice;
    uint32_t clock; /* at which the serial machine handed over to parallel ones */
} twin_race_history;

/* How far a release or an acquire reaches, as indices. A sub-group's scope counts as its group's.
 */
enum {
    TWIN_REACH_DEVICE,
    TWIN_REACH_GROUP,
    TWIN_REACHES
};

/* What a work-item, or a whole group, knows of the accesses of others. */
typedef struct twin_knowledge {
    twin_vector_clock *acquired;
    twin_vector_clock *seen[TWIN_REACHES];   /* by relaxed atomics, for a fence to acquire */
    twin_vector_clock *fenced[TWIN_REACHES]; /* by fences, for an atomic to release */
} twin_knowledge;

/* Times are the detector's `clock`. */
typedef struct twin_item_clocks {
    uint32_t sub_group_met[TWIN_SHARED_KINDS]; /* its last sub-group barrier with that fence */
    uint32_t fenced[TWIN_SHARED_KINDS];        /* its last fence */
    twin_knowledge knows;
} twin_item_clocks;

typedef struct twin_passed_barrier {
    const twin_ir_inst *inst;
    uint32_t clock;
} twin_passed_barrier;

/* An atomic whose result is used. */
typedef struct twin_atomic_reading {
    const twin_vm_memory *memory;
    uint64_t index;
    uint32_t linear, clock;
} twin_atomic_reading;

enum {
    TWIN_KEPT_READINGS = 16,
    TWIN_ORDER_RELEASE = 3 /* of memory_order; the greater ones release too */
};

/* `count` elements of `size` bytes, which are `step` bytes apart. */
typedef struct twin_copy_range {
    twin_race_shadow *shadow;
    uint64_t index, count, step, size;
} twin_copy_range;

typedef struct twin_async_copy {
    const twin_ir_inst *inst;
    twin_copy_range ranges[2]; /* the source and the destination */
    uint32_t event;
} twin_async_copy;

typedef struct twin_race_detector {
    twin_machine *m;
    twin_race_history *history;
    twin_fault_list *faults;
    twin_race_shadow **shadows; /* by memory id; NULL for a memory that is not checked */
    twin_item_clocks *items;    /* by slot */

    /* The clock ticks whenever accesses may come to be ordered. Parallel machines each have a
     * stretch of it. */
    uint32_t clock, clock_limit;
    uint32_t group_began, barrier_met[TWIN_SHARED_KINDS];
    uint32_t paused;                                 /* at the last barrier of any kind */
    twin_passed_barrier unfenced[TWIN_SHARED_KINDS]; /* the last that had only the other flag */
    uint32_t *began;                                 /* by group */
    bool has_fine_order; /* teams or atomics may order accesses, besides barriers */

    twin_clock_pool pool;
    twin_knowledge group;
    twin_map objects; /* the atomic ones that something was released to, by memory and index */
    bool has_published;
    bool may_publish; /* a relaxed atomic may have something to release */
    twin_atomic_reading readings[TWIN_KEPT_READINGS]; /* the latest, by site */
    uint8_t *scopes; /* by site, the latest; NULL unless the code has narrow ones */

    twin_async_copy *copies; /* that nothing has waited for */
    size_t copy_count, copy_room;
    uint32_t last_event;
    bool is_copying; /* the group is making the accesses of the last of them */
} twin_race_detector;

/* For an arena whose `escape` is set. `most_words` is 0 for the default. */
void twin_race_history_make(twin_race_history *out, twin_arena *arena, const twin_vm *vm,
                            twin_site_facts *facts, uint64_t most_words);

void twin_race_history_drop_words(twin_race_history *history);

/* Before each run. It keeps what earlier runs have shown of how memory is used. */
void twin_race_history_clear(twin_race_history *history);

/* Moves on to the next slice. False if all have been checked. */
bool twin_race_history_next_slice(twin_race_history *history);

/* The first is for the machine's `start` hook. */
void twin_races_start(twin_race_detector *out, twin_machine *m, twin_race_history *history,
                      twin_fault_list *faults);
void twin_races_release(twin_race_detector *d);

/* Before parallel machines start: fixes the assumptions that the groups so far have borne out. */
void twin_races_hand_over(twin_race_detector *d);

/* Makes sure that the memory has words that are fine enough for an access. False if the machine has
 * stopped, as it does to restart with finer ones. */
bool twin_races_make_words(twin_race_detector *d, const twin_op *op, const twin_location *where);

/* happens_before.c: the events that order accesses. */
void twin_races_begin_group(twin_race_detector *d);
void twin_races_begin_item(twin_race_detector *d, const twin_item *item);
void twin_races_fence(twin_race_detector *d, const twin_item *item, const twin_op *op);

/* Before any atomic, and after one that has stored. */
void twin_races_acquire(twin_race_detector *d, const twin_item *item, const twin_op *op,
                        const twin_location *where);
void twin_races_publish(twin_race_detector *d, const twin_item *item, const twin_op *op,
                        const twin_location *where);

/* False where twin_races_publish() would do nothing, as in most kernels. */
static inline bool twin_races_may_publish(const twin_race_detector *d, const twin_item *item,
                                          const twin_op *op)
{
    return d->may_publish || item->regs[op->order].bits >= TWIN_ORDER_RELEASE;
}

/* `op` is NULL in batches. */
void twin_races_barrier(twin_race_detector *d, const twin_op *op, uint64_t flags);
void twin_races_team_barrier(twin_race_detector *d, const twin_item *first, const twin_item *team,
                             uint32_t count);

typedef enum twin_access_order {
    TWIN_UNORDERED,
    TWIN_ORDERED,
    TWIN_ORDERED_BY_ATOMICS /* in this run, and perhaps the other way round in another */
} twin_access_order;

/* Whether a team or an atomic orders an earlier access before `op`. */
twin_access_order twin_races_fine_order(const twin_race_detector *d, const twin_item *item,
                                        const twin_op *op, twin_shadow_word word, int kind);
twin_actor twin_races_actor(const twin_race_detector *d, twin_shadow_word word);

/* Whether the work-item may have been told what an atomic of its group found at this place. */
bool twin_races_has_counted(const twin_race_detector *d, const twin_item *item,
                            const twin_location *where);

/* async_copies.c. The first is for a barrier that the whole group is at. The second holds an access
 * against the copies that nothing has waited for. */
void twin_copies_meet(twin_race_detector *d, const twin_item *item, const twin_op *op);
void twin_copies_check(twin_race_detector *d, const twin_item *item, const twin_op *op,
                       const twin_location *where);
void twin_copies_end_group(twin_race_detector *d);
twin_fault_site twin_copies_site(twin_race_detector *d, const twin_ir_inst *inst, bool writes);

/* races.c: accesses. `changes` is false for a store of the value that was there. */
void twin_races_read(twin_race_detector *d, const twin_item *item, const twin_op *op,
                     const twin_location *where);
void twin_races_write(twin_race_detector *d, const twin_item *item, const twin_op *op,
                      const twin_location *where, bool changes);

/* For global memory, on a parallel machine. If the access may race, the run restarts serially. */
void twin_races_record_parallel(const twin_race_detector *d, const twin_item *item,
                                const twin_op *op, const twin_race_shadow *shadow, uint64_t index,
                                bool writes);

/* The shadow word of a store to a byte; 0 if there is none in the slice at hand. */
twin_shadow_word twin_races_writer(const twin_race_detector *d, const twin_location *where);

#endif
