/* Makes the range smaller: fewer groups, and then smaller ones. */
#include "diffcheck/reduce/pass.h"

static void set_range(twin_candidate *child, const twin_cut *cut)
{
    child->launch.call.range = *(const twin_range *)cut->data;
}

static void offer(twin_rewriter *rw, const twin_range *range)
{
    twin_cut cut = {.apply = set_range,
                    .index = range->dims,
                    .data = twin_arena_copy(rw->arena, range, sizeof *range)};
    for (uint32_t d = 0; d < range->dims; d++) {
        cut.a = (cut.a << 20) + range->global[d] + (range->offset[d] * 31);
        cut.b = (cut.b << 20) + range->local[d];
    }
    twin_rewriter_add(rw, cut);
}

/* Keeps `count` groups along one dimension, with the global ids that they had from `first` on. */
static void offer_groups(twin_rewriter *rw, uint32_t d, uint64_t first, uint64_t count)
{
    twin_range range = rw->candidate->launch.call.range;
    const uint64_t skipped = first * range.local[d], left = range.global[d] - skipped;
    range.offset[d] += skipped;
    range.global[d] = count * range.local[d] < left ? count * range.local[d] : left;
    offer(rw, &range);
}

void twin_list_groups(twin_rewriter *rw)
{
    const twin_range *range = &rw->candidate->launch.call.range;
    twin_range one = *range, from_zero = *range;
    for (uint32_t d = 0; d < range->dims; d++) {
        one.global[d] = one.local[d] < one.global[d] ? one.local[d] : one.global[d];
        from_zero.offset[d] = 0;
    }
    offer(rw, &one);
    for (uint32_t d = range->dims; d-- > 0;) {
        const uint64_t groups =
            range->local[d] ? ((range->global[d] - 1) / range->local[d]) + 1 : 1;
        for (uint64_t count = 1; count < groups; count *= 4) {
            offer_groups(rw, d, 0, count);
        }
        if (groups > 1) {
            offer_groups(rw, d, 0, groups / 2);
            offer_groups(rw, d, groups / 2, groups - (groups / 2));
            offer_groups(rw, d, 0, groups - ((groups + 3) / 4));
        }
    }
    offer(rw, &from_zero);
    if (range->dims > 1 && range->global[range->dims - 1] == 1) {
        twin_range flatter = *range;
        flatter.offset[--flatter.dims] = 0;
        offer(rw, &flatter);
    }
}

/* While the source is large a build is dear, so the range waits unless it slows each try. */
void twin_list_slow_groups(twin_rewriter *rw)
{
    const uint64_t many_operations = 100000000;
    if (rw->candidate->operations > many_operations) {
        twin_list_groups(rw);
    }
}

void twin_list_local_sizes(twin_rewriter *rw)
{
    const twin_range *range = &rw->candidate->launch.call.range;
    for (uint32_t d = range->dims; d-- > 0;) {
        for (uint64_t local = 1; local < range->local[d]; local *= 2) {
            twin_range smaller = *range;
            smaller.global[d] = (((range->global[d] - 1) / range->local[d]) + 1) * local;
            smaller.local[d] = local;
            offer(rw, &smaller);
        }
    }
}
