/* The list of a launch's faults, and the words that the observers describe them in. Only a machine
 * that runs serially and singly adds to it. If an allocation fails, that machine stops. */
#ifndef TWIN_EMU_SANITIZE_FINDINGS_H
#define TWIN_EMU_SANITIZE_FINDINGS_H

#include "core/map.h"
#include "emu/sanitize/fault.h"
#include "emu/vm/machine.h"

typedef struct twin_fault_list {
    twin_arena arena;
    twin_fault faults[TWIN_MOST_FAULTS];
    uint32_t unset_reads[TWIN_MOST_FAULTS]; /* 1 more than the site that read an unset value */
    size_t count;
    twin_fault warnings[TWIN_MOST_FAULTS]; /* the faults that are not TWIN_HARM_ANY */
    size_t warning_count;
    bool overflowed;
    twin_map seen;   /* keys of what has been reported */
    uint32_t *kinds; /* by operation: a bit for each kind of finding that it has had */
} twin_fault_list;

/* Who made an access. */
typedef struct twin_actor {
    uint64_t group;
    uint32_t linear;
    bool known;
} twin_actor;

static inline twin_actor twin_item_actor(const twin_machine *m, const twin_item *item)
{
    return (twin_actor){m->group, item->linear, true};
}

/* Whether to report this kind of fault at the operation `at`: only the first time, and not in a
 * backward run. */
bool twin_faults_want(twin_fault_list *list, twin_machine *m, uint32_t at, twin_finding_kind kind);

/* Whether this key is given for the first time. */
bool twin_faults_is_new(twin_fault_list *list, twin_machine *m, const void *key, size_t size);

/* Keeps the first of each kind at each place. `format` gives its message. */
void twin_faults_add(twin_fault_list *list, twin_machine *m, twin_fault fault, const char *format,
                     ...) TWIN_PRINTF(4, 5);

/* These give text that lives as long as the list. */
const char *twin_faults_format(twin_fault_list *list, twin_machine *m, const char *format, ...)
    TWIN_PRINTF(3, 4);

/* "local `tile[3][4]`". The offset may be outside the region, and negative. */
const char *twin_faults_name(twin_fault_list *list, twin_machine *m, const twin_vm_region *region,
                             uint64_t offset);

/* `verb` is followed by the work-item, if that is known. */
twin_fault_site twin_faults_site(twin_fault_list *list, twin_machine *m, const twin_ir_inst *inst,
                                 const char *verb, twin_actor actor);

/* Likewise, with the verb for that kind of access. */
twin_fault_site twin_faults_access(twin_fault_list *list, twin_machine *m,
                                   const twin_access_site *site, twin_actor actor);

/* The type whose repetitions a region is indexed by, or NULL. */
const twin_layout *twin_region_element(const twin_vm_region *region);

#endif
