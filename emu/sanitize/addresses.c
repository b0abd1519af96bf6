/* Reports accesses that are out of bounds, misaligned, or against a buffer's flags. */
#include "emu/sanitize/observers.h"

#include <inttypes.h>

void twin_addresses_report(twin_fault_list *faults, twin_machine *m, const twin_item *item,
                           const twin_op *op, const twin_location *where, bool is_inside)
{
    twin_finding_kind kind = is_inside ? TWIN_FINDING_MISALIGNED : TWIN_FINDING_OUT_OF_BOUNDS;
    if (!twin_faults_want(faults, m, twin_op_index(m, op), kind)) {
        return;
    }
    const twin_vm_region *region = where->region;
    const twin_access_site *site = &m->code->sites[op->number];
    const twin_layout *element = twin_region_element(region);
    const char *what = site->writes ? "write" : "read";
    const char *name = twin_faults_name(faults, m, region, where->offset);
    twin_fault fault = {.kind = kind,
                        .variable = region->name,
                        .sites = {twin_faults_access(faults, m, site, twin_item_actor(m, item))},
                        .site_count = 1};
    if (is_inside) {
        twin_faults_add(faults, m, fault,
                        "misaligned access at %s: its type needs a multiple of %u bytes, and this "
                        "is byte %" PRIu64 "%s",
                        name, op->align_mask + 1u, region->offset + where->offset,
                        (region->offset + where->offset) & op->align_mask
                            ? ""
                            : " of memory that is itself less aligned");
    } else if (region == m->regions) {
        twin_faults_add(faults, m, fault, "%s through a null or wild pointer", what);
    } else {
        twin_faults_add(faults, m, fault, "%s out of bounds: %s, where there are %" PRIu64 " %s",
                        what, name, region->size / (element ? element->size : 1),
                        element ? "elements" : "bytes");
    }
}

void twin_addresses_report_flags(twin_fault_list *faults, twin_machine *m, const twin_item *item,
                                 const twin_op *op, const twin_location *where)
{
    if (!twin_faults_want(faults, m, twin_op_index(m, op), TWIN_FINDING_OUT_OF_BOUNDS)) {
        return;
    }
    const twin_access_site *site = &m->code->sites[op->number];
    bool is_read_only = where->region->refuses[1];
    twin_fault fault = {.kind = TWIN_FINDING_OUT_OF_BOUNDS,
                        .variable = where->region->name,
                        .sites = {twin_faults_access(faults, m, site, twin_item_actor(m, item))},
                        .site_count = 1};
    twin_faults_add(faults, m, fault, "%s %s, whose buffer was created with %s",
                    is_read_only ? "write to" : "read of",
                    twin_faults_name(faults, m, where->region, where->offset),
                    is_read_only ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
}
