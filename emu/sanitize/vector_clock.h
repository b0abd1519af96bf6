/* Sparse vector clocks. Each is an immutable trie that shares its parts with others, so a copy
 * costs nothing, and a join costs as much as the two differ. NULL is the clock whose times are all
 * 0. */
#ifndef TWIN_EMU_SANITIZE_VECTOR_CLOCK_H
#define TWIN_EMU_SANITIZE_VECTOR_CLOCK_H

#include "emu/vm/machine.h"

typedef struct twin_vector_clock twin_vector_clock;

/* Clocks live in the machine's arena. If an allocation fails, the machine stops. */
typedef struct twin_clock_pool {
    twin_machine *m;
    unsigned height; /* of every trie; 0 is a leaf */
    twin_vector_clock *spare;
} twin_clock_pool;

twin_clock_pool twin_clock_pool_make(twin_machine *m, uint64_t keys);

uint32_t twin_vector_clock_get(const twin_clock_pool *pool, const twin_vector_clock *clock,
                               uint64_t key);

/* Each of these replaces `*clock`, which owns a reference. */
void twin_vector_clock_set(twin_clock_pool *pool, twin_vector_clock **clock, uint64_t key,
                           uint32_t time);
void twin_vector_clock_join(twin_clock_pool *pool, twin_vector_clock **clock,
                            twin_vector_clock *other);
void twin_vector_clock_clear(twin_clock_pool *pool, twin_vector_clock **clock);

#endif
