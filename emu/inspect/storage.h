/* The instrumented twin's memory, and what it knows about each byte. */
#ifndef TWIN_EMU_INSPECT_STORAGE_H
#define TWIN_EMU_INSPECT_STORAGE_H

#include "core/launch.h"

#include <string.h>

/* What a byte holds. All bytes of one store are alike. */
enum {
    TWIN_BYTE_SIZE = 0x03, /* the logarithm of that store's size */
    TWIN_BYTE_FLOAT = 0x04,
    TWIN_BYTE_WRITTEN = 0x08,
    TWIN_BYTE_KIND = 0x70,
    TWIN_BYTE_SUMMED = 0x80,   /* its entry in `sums` is current */
    TWIN_BYTE_OPTIONAL = 0x80, /* of a shuffled value: a device may leave it out */

    TWIN_BYTE_EXACT = 0x00,
    TWIN_BYTE_RANGE = 0x10,    /* between `low` and `high` */
    TWIN_BYTE_TICKET = 0x20,   /* the same, and which it is depends on the order of atomics */
    TWIN_BYTE_SHUFFLED = 0x30, /* that range is one of those here, in some order */
    TWIN_BYTE_WILD = 0x40,
    TWIN_BYTE_UNSET = 0x50,
    TWIN_BYTE_POISONED = 0x60, /* as `poison` says */
    TWIN_BYTE_PADDING = 0x70   /* anything, and no part of the result */
};

/* Who accessed a granule, as races.c encodes it; 0 for nobody. */
typedef uint64_t twin_stamp;

/* The terms that atomics have added to a float, in whatever order. */
typedef struct twin_sum {
    double size; /* of them all, without their signs */
    uint32_t count;
    int32_t quantum; /* each is a multiple of 2 to this power */
} twin_sum;

/* One buffer or local variable, the program's variables, or all private memory. The arrays are
 * allocated when first needed, and the system backs only the pages that are touched. */
typedef struct twin_storage {
    uint64_t size;
    twin_space space;
    const uint8_t *initial; /* borrowed; NULL for local and private memory */
    const uint8_t *unset;   /* borrowed: which of those bytes were never set, as in twin_memory */
    uint8_t *data;          /* `initial` itself, until the first store */
    uint8_t *state;         /* by byte */

    uint32_t *poison;           /* by byte, as partial.c encodes it */
    twin_stamp *writes, *reads; /* by granule */
    unsigned granule_shift;

    /* Fine granules of a large storage would take too much memory. Then 2 to this power of them
     * share an entry, and the launch is checked once for each. */
    unsigned sharing_shift;
    unsigned turn; /* which of those has the entry */

    /* Of local memory, by the time of the barrier before them: the last store, and the last read
     * that was not recorded since no store had come yet. */
    uint32_t stored_after, skipped_after;
    bool races;        /* it is checked for them */
    bool tracks_reads; /* it is both read and written */
    bool read_untracked;
    bool is_written;  /* in some pass so far */
    uint64_t changes; /* stores that changed it */

    uint8_t *low, *high;                 /* laid out as `data` is */
    twin_sum *sums;                      /* by 4 bytes */
    uint64_t shuffle_start, shuffle_end; /* the bytes that shuffled stores could have gone to */
    uint64_t strays; /* stores that a device may add, or leave out, at places unknown in it */

    /* 1 more than the site of the atomics that write to it; UINT64_MAX if there are several. */
    uint64_t atomic_site;

    /* Values that a device may add to the shuffled ones, TWIN_SPARE_BYTES apart. */
    struct twin_storage *spares;
    uint64_t spare_count, optional_count;
} twin_storage;

enum {
    TWIN_SPARE_BYTES = 8,
    TWIN_MOST_SPARES = 1 << 20
};

/* What a pointer can point into. */
typedef struct twin_view {
    twin_storage *storage;
    uint64_t address;      /* of its first byte, as a kernel sees it */
    uint64_t offset, size; /* in the storage; private ones, within a work-item's part */
    uint32_t narrow_address;
    const char *name;
    twin_space space;
    const twin_layout *layout; /* of the whole, or of an element if `repeats`; may be NULL */
    bool repeats;
    bool is_mixed;  /* local memory that is read and then written between two barriers */
    bool read_only; /* by its parameter's qualifiers */
    const twin_image_layout *image;
} twin_view;

/* Each makes sure that some of the arrays exist, and is false if there is no memory for them. */
bool twin_storage_own(twin_storage *storage); /* `data` as a copy that can be written */
bool twin_storage_add_state(twin_storage *storage);
bool twin_storage_add_poison(twin_storage *storage);
bool twin_storage_add_stamps(twin_storage *storage);
bool twin_storage_add_ranges(twin_storage *storage);
bool twin_storage_add_sums(twin_storage *storage);
bool twin_storage_add_spares(twin_storage *storage);

/* Gives the bytes in `unset` that state. False for want of memory. */
bool twin_storage_mark_unset(twin_storage *storage);

/* The bytes whose state is unset, as in twin_memory; the caller frees that. */
bool twin_storage_list_unset(const twin_storage *storage, uint8_t **out);

void twin_storage_drop_stamps(twin_storage *storage);

/* Moves what it holds to the result, and is itself as after a reset. */
twin_storage twin_storage_take(twin_storage *storage);

/* Back to before the launch. What has been learnt of how it is used stays. */
void twin_storage_reset(twin_storage *storage);

/* The entries of `writes` and `reads` that an access of whole granules has, which may be none. */
typedef struct twin_entries {
    uint64_t first, end;
} twin_entries;

static inline twin_entries twin_storage_entries(const twin_storage *storage, uint64_t index,
                                                unsigned size)
{
    unsigned shift = storage->granule_shift + storage->sharing_shift;
    index += (1u << shift) - 1 - (storage->turn << storage->granule_shift);
    return (twin_entries){index >> shift, (index + size) >> shift};
}

static inline uint64_t twin_bytes_read(const uint8_t *bytes, unsigned size)
{
    uint64_t value = 0;
    if (size == 4) {
        uint32_t word;
        memcpy(&word, bytes, 4);
        return word;
    }
    if (size == 8) {
        memcpy(&value, bytes, 8);
        return value;
    }
    return size == 1 ? bytes[0] : (uint64_t)bytes[1] << 8 | bytes[0];
}

static inline void twin_bytes_write(uint8_t *bytes, unsigned size, uint64_t value)
{
    if (size == 4) {
        memcpy(bytes, &(uint32_t){(uint32_t)value}, 4);
    } else if (size == 8) {
        memcpy(bytes, &value, 8);
    } else {
        bytes[size - 1] = (uint8_t)(value >> 8);
        bytes[0] = (uint8_t)value;
    }
}

/* A state for every byte of a word. */
static inline uint64_t twin_state_word(unsigned state)
{
    return UINT64_C(0x0101010101010101) * state;
}

#endif
