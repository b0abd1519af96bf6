/* Copies a memory when it is first written. */
#include "emu/vm/memory.h"

#include "core/os/memory.h"
#include "core/os/parallel.h"

bool twin_vm_memory_own(twin_vm_memory *memory)
{
    if (memory->data != memory->initial) {
        return true;
    }
    uint8_t *copy = calloc(memory->size + 1, 1);
    if (copy && memory->initial) {
        twin_memory_advise_large(copy, memory->size);
        twin_parallel_copy(copy, memory->initial, memory->size);
    }
    memory->data = copy ? copy : memory->data;
    memory->is_written = true;
    return copy != NULL;
}

void twin_vm_memory_reset(twin_vm_memory *memory)
{
    if (memory->data != memory->initial) {
        free(memory->data);
        memory->data = (uint8_t *)memory->initial;
    }
}
