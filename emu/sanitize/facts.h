/* What the checks learn about the order of a launch's accesses, which the bounds need from their
 * start. */
#ifndef TWIN_EMU_SANITIZE_FACTS_H
#define TWIN_EMU_SANITIZE_FACTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct twin_site_facts {
    bool contended; /* an atomic that other work-items' atomics are not ordered with */
    bool mixed;     /* with ones that it does not commute with */
    bool unordered; /* a plain access whose order with another work-item's is open */
    bool raced;     /* and that is a fault */
} twin_site_facts;

/* The values that atomic additions have found and left in one region. */
typedef struct twin_counter_facts {
    bool used, uneven, rises, falls;
    int64_t step; /* the first */
    int64_t least, most, least_after, most_after;
} twin_counter_facts;

typedef struct twin_order_facts {
    twin_site_facts *sites;
    twin_counter_facts *counters; /* by region */
} twin_order_facts;

#endif
