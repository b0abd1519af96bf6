/* Bounds in memory. A byte takes its type from the store that wrote it. */
#ifndef TWIN_EMU_BOUNDS_SHADOW_H
#define TWIN_EMU_BOUNDS_SHADOW_H

#include "emu/bounds/bound.h"
#include "emu/vm/memory.h"

/* The state of a byte; 0 if nothing has stored to it. All bytes of one store are alike. */
enum {
    TWIN_BYTE_SIZE = 0x03, /* the logarithm of that store's size */
    TWIN_BYTE_FLOAT = 0x04,
    TWIN_BYTE_WRITTEN = 0x08,
    TWIN_BYTE_KIND = 0x70,
    TWIN_BYTE_SUMMED = 0x80, /* its entry in `sums` is current */

    TWIN_BYTE_EXACT = 0x00,
    TWIN_BYTE_RANGE = 0x10,    /* between `low` and `high` */
    TWIN_BYTE_TICKET = 0x20,   /* the same, and which it is depends on the order of atomics */
    TWIN_BYTE_SHUFFLED = 0x30, /* that range is one of those here, in some order */
    TWIN_BYTE_ANY = 0x40,
    TWIN_BYTE_STATED_RANGE = 0x50, /* these two are of a bound that `is_stated` */
    TWIN_BYTE_STATED_ANY = 0x60,
    TWIN_BYTE_PADDING = 0x70 /* anything, and no part of the result */
};

/* The terms that atomics have added to a float, in whatever order. */
typedef struct twin_float_sum {
    double size; /* of them all, without their signs */
    uint32_t count;
    int32_t quantum; /* each is a multiple of 2 to this power */
} twin_float_sum;

/* Of one memory. Each table is NULL until it is needed. */
typedef struct twin_bound_shadow {
    twin_vm_memory *memory;
    uint8_t *state;       /* by byte */
    uint8_t *low, *high;  /* laid out as the memory is */
    twin_float_sum *sums; /* by 4 bytes */

    /* Stores that a device may add, or leave out, at unknown places in it. */
    uint64_t unplaced_stores;

    bool is_exchanged; /* it holds whichever of several atomic stores came last */

    uint64_t shuffle_start, shuffle_end; /* the bytes that shuffled stores could have gone to */
} twin_bound_shadow;

/* Each makes sure that some tables exist, and is false if there is no memory for them. The first
 * makes the memory ready for twin_bound_write(). */
bool twin_bound_shadow_prepare(twin_bound_shadow *shadow);
bool twin_bound_shadow_add_sums(twin_bound_shadow *shadow);

/* Frees the tables, and resets the memory. */
void twin_bound_shadow_reset(twin_bound_shadow *shadow);

twin_bounded_value twin_bound_read(const twin_bound_shadow *shadow, uint64_t index,
                                   twin_ir_type type);

/* For a copy of up to 4 bytes that are no whole scalar, as of a union: a bound from which
 * twin_bound_write() restores theirs. */
twin_bound twin_bound_read_fragment(const twin_bound_shadow *shadow, uint64_t index, unsigned size);

/* With `shuffled`, the value is one of a multiset whose order is open. */
void twin_bound_write(twin_bound_shadow *shadow, uint64_t index, twin_ir_type type,
                      const twin_bounded_value *value, bool shuffled);

/* The floating type of a size in bytes. */
twin_ir_type twin_float_type(unsigned size);

static inline uint64_t twin_saturated_sum(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

#endif
