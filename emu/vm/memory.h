/* The virtual machine's memory. A pointer is the number of a region and an offset into it, so no
 * kernel can reach the host's memory. Observers keep their shadow memory apart, by a memory's `id`.
 */
#ifndef TWIN_EMU_VM_MEMORY_H
#define TWIN_EMU_VM_MEMORY_H

#include "core/launch.h"

#include <stdlib.h>
#include <string.h>

/* The bytes of one buffer, local variable or program variable, or of all private variables. */
typedef struct twin_vm_memory {
    size_t id;
    uint64_t size;
    twin_space space;
    const uint8_t *initial; /* borrowed; NULL for local and private memory */
    const uint8_t *unset;   /* borrowed: which of those bytes were never set, as in twin_memory */
    uint8_t *data;          /* `initial` itself, until the first store */
    bool is_written;        /* in some run so far */
} twin_vm_memory;

/* What a pointer can point into: an argument or a variable. Several may share a memory. */
typedef struct twin_vm_region {
    twin_vm_memory *memory;
    uint64_t address;      /* of its first byte, as a kernel sees it */
    uint64_t offset, size; /* in the memory; private ones, within a work-item's part */
    uint32_t narrow_address;
    twin_space space;
    const char *name;
    const twin_layout *layout; /* of the whole, or of an element if `repeats`; may be NULL */
    const struct twin_ir_object *object; /* NULL for an argument */
    bool repeats;
    bool read_only;  /* by its parameter's qualifiers */
    bool refuses[2]; /* reads and writes, by its buffer's flags */
    bool is_aliased; /* an argument that overlaps one from which it must be apart */
    const twin_image_layout *image;
    uint32_t
        whole; /* of an argument that shares its buffer: the region that is all of it. Else 0 */
} twin_vm_region;

/* Where an access lands. */
typedef struct twin_location {
    const twin_vm_region *region;
    twin_vm_memory *memory;
    uint64_t offset; /* in the region */
    uint64_t index;  /* in the memory */
} twin_location;

/* Makes `data` a copy that can be written. False if that cannot be allocated. */
bool twin_vm_memory_own(twin_vm_memory *memory);

/* Back to its contents before the launch. */
void twin_vm_memory_reset(twin_vm_memory *memory);

/* Gives `table` or, if that is NULL, a zeroed one with an entry for each 2^shift bytes; NULL if
 * allocation fails. The system backs only the pages that are touched. */
static inline void *twin_shadow_table(void *table, uint64_t bytes, unsigned shift, size_t entry)
{
    return table ? table : calloc((bytes >> shift) + 1, entry);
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

/* One byte, repeated through a word. */
static inline uint64_t twin_bytes_repeat(unsigned byte)
{
    return UINT64_C(0x0101010101010101) * byte;
}

#endif
