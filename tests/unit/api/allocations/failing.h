/* Makes the library's allocations fail, which simulates a lack of memory. */
#ifndef TWIN_TESTS_ALLOCATIONS_FAILING_H
#define TWIN_TESTS_ALLOCATIONS_FAILING_H

#include <stdbool.h>
#include <stdint.h>

/* Counts allocations from 1 again. That with `number` fails, and with `for_good` all later ones.
 * None fails for 0. */
void failing_start(uint64_t number, bool for_good);

/* Ends the failures, and gives the count. */
uint64_t failing_stop(void);

/* Blocks that have been allocated since the start, and not freed. */
uint64_t failing_live_blocks(void);

#endif
