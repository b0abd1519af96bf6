/* The tries of vector_clock.h, whose nodes are counted by reference. */
#include "emu/sanitize/vector_clock.h"

enum {
    DIGIT_BITS = 3,
    FAN_OUT = 1 << DIGIT_BITS
};

struct twin_vector_clock {
    size_t references;
    union {
        twin_vector_clock *parts[FAN_OUT];
        uint32_t times[FAN_OUT]; /* of a leaf */
    };
};

twin_clock_pool twin_clock_pool_make(twin_machine *m, uint64_t keys)
{
    return (twin_clock_pool){m, .height = (63u - (unsigned)__builtin_clzll(keys)) / DIGIT_BITS};
}

static unsigned digit(uint64_t key, unsigned height)
{
    return (key >> (height * DIGIT_BITS)) % FAN_OUT;
}

static twin_vector_clock *retain(twin_vector_clock *node)
{
    if (node) {
        node->references++;
    }
    return node;
}

static void release(twin_clock_pool *pool, twin_vector_clock *node, unsigned height)
{
    if (!node || --node->references) {
        return;
    }
    for (unsigned i = 0; height && i < FAN_OUT; i++) {
        release(pool, node->parts[i], height - 1);
    }
    node->parts[0] = pool->spare;
    pool->spare = node;
}

static twin_vector_clock *allocate(twin_clock_pool *pool)
{
    twin_vector_clock *node = pool->spare;
    pool->spare = node ? node->parts[0] : NULL;
    node = node ? node : TWIN_NEW(&pool->m->arena, twin_vector_clock);
    if (!node) {
        twin_machine_stop(pool->m, TWIN_STOP_MEMORY);
        return NULL;
    }
    *node = (twin_vector_clock){.references = 1};
    return node;
}

uint32_t twin_vector_clock_get(const twin_clock_pool *pool, const twin_vector_clock *clock,
                               uint64_t key)
{
    for (unsigned height = pool->height; clock && height; height--) {
        clock = clock->parts[digit(key, height)];
    }
    return clock ? clock->times[digit(key, 0)] : 0;
}

/* Makes `*place` a node that nothing else refers to. False if there is no memory for it. */
static bool unshare(twin_clock_pool *pool, twin_vector_clock **place, unsigned height)
{
    twin_vector_clock *old = *place;
    if (old && old->references == 1) {
        return true;
    }
    twin_vector_clock *own = allocate(pool);
    if (!own) {
        return false;
    }
    if (old) {
        *own = *old;
        own->references = 1;
        old->references--;
        for (unsigned i = 0; height && i < FAN_OUT; i++) {
            retain(own->parts[i]);
        }
    }
    *place = own;
    return true;
}

void twin_vector_clock_set(twin_clock_pool *pool, twin_vector_clock **clock, uint64_t key,
                           uint32_t time)
{
    for (unsigned height = pool->height; unshare(pool, clock, height); height--) {
        if (!height) {
            (*clock)->times[digit(key, 0)] = time;
            return;
        }
        clock = &(*clock)->parts[digit(key, height)];
    }
}

/* Gives one of the two where that will do, so that clocks go on sharing their parts. */
static twin_vector_clock *joined(twin_clock_pool *pool, twin_vector_clock *a, twin_vector_clock *b,
                                 unsigned height)
{
    if (!a || !b || a == b) {
        return retain(a ? a : b);
    }
    twin_vector_clock *both = allocate(pool);
    if (!both) {
        return NULL;
    }
    bool is_a = true, is_b = true;
    for (unsigned i = 0; i < FAN_OUT; i++) {
        if (height) {
            both->parts[i] = joined(pool, a->parts[i], b->parts[i], height - 1);
            is_a &= both->parts[i] == a->parts[i];
            is_b &= both->parts[i] == b->parts[i];
        } else {
            both->times[i] = a->times[i] > b->times[i] ? a->times[i] : b->times[i];
            is_a &= both->times[i] == a->times[i];
            is_b &= both->times[i] == b->times[i];
        }
    }
    if (!is_a && !is_b) {
        return both;
    }
    release(pool, both, height);
    return retain(is_b ? b : a);
}

void twin_vector_clock_join(twin_clock_pool *pool, twin_vector_clock **clock,
                            twin_vector_clock *other)
{
    if (other && other != *clock) {
        twin_vector_clock *both = joined(pool, *clock, other, pool->height);
        release(pool, *clock, pool->height);
        *clock = both;
    }
}

void twin_vector_clock_clear(twin_clock_pool *pool, twin_vector_clock **clock)
{
    release(pool, *clock, pool->height);
    *clock = NULL;
}
