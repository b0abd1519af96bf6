/* Checking the user's declarations, and naming the options in a trust record's key. */
#include "diffcheck/check/options.h"

#include "emu/run/cache.h"

#include <inttypes.h>

twin_status twin_assumptions_check(uint64_t lockstep, uint64_t sub_group_size,
                                   uint64_t address_bits, twin_assumptions *out)
{
    if (lockstep > TWIN_MOST_LANES || sub_group_size > TWIN_MOST_LANES) {
        return twin_fail(TWIN_ERR_ARGUMENT, "an assumed %s has 1 to %d work-items",
                         lockstep > TWIN_MOST_LANES ? "lock-step" : "sub-group", TWIN_MOST_LANES);
    }
    if (address_bits && address_bits != 32 && address_bits != 64) {
        return twin_fail(TWIN_ERR_ARGUMENT, "an assumed address has 32 or 64 bits, not %" PRIu64,
                         address_bits);
    }
    *out = (twin_assumptions){(uint32_t)lockstep, (uint32_t)sub_group_size, (uint32_t)address_bits};
    return TWIN_OK;
}

void twin_check_options_write(const twin_check_options *checks, twin_text *out)
{
    const twin_tolerance *tolerance = &checks->tolerance;
    const twin_assumptions *assumed = &checks->assumed;
    if (tolerance->relative > 0 || tolerance->absolute > 0 || tolerance->ulps) {
        twin_cache_key key = twin_cache_key_of(tolerance, sizeof *tolerance);
        twin_text_format(out, "tolerance %s\n", key.digits);
    }
    if (assumed->lockstep || assumed->sub_group_size || assumed->address_bits) {
        twin_text_format(out, "assuming %u %u %u\n", assumed->lockstep, assumed->sub_group_size,
                         assumed->address_bits);
    }
    if (checks->suppressions) {
        twin_text_add(out, checks->suppressions);
    }
}
