/* Lays out a program's global and constant variables. */
#include "emu/ir/statics.h"

#include <string.h>

uint64_t twin_object_place(const twin_ir_object *object, uint64_t *used)
{
    uint64_t align = object->align ? object->align : 1;
    uint64_t offset = (*used + align - 1) / align * align;
    *used = offset + object->size;
    return offset;
}

void twin_statics_place(twin_statics *out, twin_arena *arena, const twin_ir_module *module)
{
    *out = (twin_statics){.offsets = TWIN_NEW_ARRAY(arena, uint64_t, module->object_count),
                          .align = 1};
    for (size_t i = 0; i < module->object_count; i++) {
        const twin_ir_object *object = module->objects[i];
        if (object->space != TWIN_SPACE_LOCAL) {
            out->offsets[i] = twin_object_place(object, &out->size);
            out->align = object->align > out->align ? object->align : out->align;
        }
    }
}

void twin_statics_fill(const twin_statics *statics, const twin_ir_module *module, uint8_t *bytes,
                       uint64_t address)
{
    memset(bytes, 0, statics->size);
    for (size_t i = 0; i < module->object_count; i++) {
        const twin_ir_object *object = module->objects[i];
        uint8_t *start = bytes + statics->offsets[i];
        if (object->bytes) {
            memcpy(start, object->bytes, object->size);
        }
        for (size_t k = 0; k < object->reloc_count; k++) {
            const twin_ir_reloc *reloc = &object->relocs[k];
            uint64_t value =
                address + statics->offsets[reloc->target->id] + (uint64_t)reloc->addend;
            memcpy(start + reloc->offset, &value, module->address_bits / 8);
        }
    }
}
