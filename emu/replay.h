/* Replay. A device runs the kernel again with records between its statements. The instrumented twin
 * then follows those records: it judges each value by the bounds of that one step, and goes on from
 * the device's value, so that no error piles up.
 *
 * This is the only door to emu/replay. */
#ifndef TWIN_EMU_REPLAY_H
#define TWIN_EMU_REPLAY_H

#include "emu/departure.h"
#include "emu/inspect.h"

/* Where records go. The fewer there are, the likelier a compiler's fault is to stay. */
typedef enum twin_density {
    TWIN_DENSITY_STATEMENTS, /* between the statements of the unit's own files */
    TWIN_DENSITY_LINES,      /* only at the ends of their lines */
    TWIN_DENSITY_NO_LOOPS,   /* likewise, and not inside loops */
    TWIN_DENSITY_EXPANDED,   /* between all statements, with macros and headers expanded */
    TWIN_DENSITY_COUNT
} twin_density;

/* The work-groups that store to some bytes. Groups are numbered with the first dimension fastest.
 */
typedef struct twin_writers {
    uint64_t *groups; /* ascending; the caller frees it */
    size_t count;
    bool is_whole;        /* no other group stores to them */
    twin_departure store; /* the last to the first of those bytes; else its line is 0 */
} twin_writers;

/* Runs a clean launch until `most` groups are found. `marks` has, for each memory, NULL or a byte
 * for each of its own. `may_store` is as from twin_inspection_writers(). The texts of `store` last
 * as long as the module. */
twin_status twin_writers_find(twin_writers *out, const twin_module *module,
                              const twin_launch *launch, const uint8_t *const *marks,
                              const uint8_t *may_store, size_t most);

typedef struct twin_replay twin_replay;

/* Of all that has been followed so far. */
typedef struct twin_replay_report {
    uint64_t groups;  /* that were followed to their ends */
    uint64_t records; /* that were read */

    /* Steps that were not judged: the device differs, and the bound says nothing; or the records
     * could not be followed. */
    uint64_t unjudged;
    twin_place unjudged_place; /* of the first */

    bool has_departure;
    bool is_doubtful; /* it is one only to a strict replay, or in the twin's order of two calls */
    bool is_followed; /* the twin kept to the device's path after that, to the end of its group */

    bool depends_on_order; /* work-items use atomics or fences, or touch each other's bytes */
    bool is_relaxed;       /* unsafe maths lets a device regroup across statements */
    bool hides_statements; /* macros or headers have some that TWIN_DENSITY_EXPANDED would record */
} twin_replay_report;

/* For a clean launch with a local size, which must outlive the replay, as must the module. Fails
 * with TWIN_ERR_UNSUPPORTED or TWIN_ERR_SOURCE where the source cannot take such records.
 *
 * The limits of `dot` and `cross` on doubles are those of floats, and no device needs that. If the
 * replay is strict, a step that does need it counts as a departure. */
twin_status twin_replay_create(twin_replay **out, const twin_module *module,
                               const twin_launch *launch, twin_density density, bool is_strict);
void twin_replay_destroy(twin_replay *replay);

const twin_replay_report *twin_replay_report_of(const twin_replay *replay);

/* The text that the device gets in place of the kernel's unit. */
const char *twin_replay_text(const twin_replay *replay);

/* The launch that records some groups, with room for `capacity` records from each work-item. Its
 * last memory is the trace. It lasts until the next call; `groups` must last as long. NULL for want
 * of memory. */
const twin_launch *twin_replay_select(twin_replay *replay, const uint64_t *groups, size_t count,
                                      uint32_t capacity);

/* In the trace that a device left: the most records that a work-item made, or had no room for. */
uint32_t twin_replay_longest(const twin_replay *replay, const void *trace);

/* Follows the selected groups, up to the end of the first that has a departure. Memory keeps what
 * earlier calls left in it. `operations` is the most that one group may be charged. */
twin_status twin_replay_follow(twin_replay *replay, const void *trace, uint64_t operations);

/* Describes the departure that the last call found in this trace, with texts in `arena`. The replay
 * can do nothing more after it. */
twin_status twin_replay_describe(twin_replay *replay, const void *trace, uint64_t operations,
                                 twin_arena *arena, twin_departure *out);

/* Judges what a device left in one memory by what the followed groups stored, as
 * twin_inspection_judge() does. Only the bytes that `marks` has count. */
twin_status twin_replay_judge(const twin_replay *replay, size_t memory, const void *actual,
                              const uint8_t *marks, twin_judgement *out);

#endif
