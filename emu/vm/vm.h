/* A launch, loaded into the virtual machine: its bytecode, its range and its memory. */
#ifndef TWIN_EMU_VM_VM_H
#define TWIN_EMU_VM_VM_H

#include "emu/emu.h"
#include "emu/vm/bytecode.h"
#include "emu/vm/memory.h"

/* The race detector's shadow words have room for the work-items of a group this large. */
#define TWIN_MOST_GROUP_ITEMS (UINT32_C(1) << 13)

/* Addresses keep their offsets within this, and 32-bit ones leave such gaps between regions. */
#define TWIN_VM_PAGE 4096

typedef struct twin_vm {
    twin_arena arena;
    const twin_ir_module *ir;
    const twin_signature *signature;
    const twin_launch *launch;
    size_t kernel;
    twin_bytecode code;

    twin_range range;
    uint64_t groups[3], group_count;
    uint32_t group_items; /* of a full group */
    uint32_t sub_group_size;
    uint32_t lockstep; /* so many consecutive work-items run in lock-step; 0 for none */
    bool uses_sub_groups;
    bool has_shared; /* two arguments are of one buffer */

    twin_vm_memory *memories; /* the launch's, then constants and the program's variables */
    size_t memory_count;
    twin_vm_region *regions; /* local and private ones get their memory from each machine */
    size_t region_count;
    uint64_t private_bytes; /* of one work-item */
} twin_vm;

/* Whether it fails or not, `out` is to be released. */
twin_status twin_vm_load(twin_vm *out, const twin_module *module, const twin_launch *launch,
                         uint32_t lockstep);
void twin_vm_release(twin_vm *vm);

/* Whether what is written through one of two parameters may not be accessed through the other. */
bool twin_params_must_be_apart(const twin_param *x, const twin_param *y);

/* Puts its memories back as they were before the launch. */
void twin_vm_reset(twin_vm *vm);

#endif
