// Serves orders from limited stock with a compare-and-swap loop that never lets it go negative.
static int take_up_to(volatile __global int *shelf, int want) {
    int have = atomic_add(shelf, 0);
    while (have > 0) {
        int take = min(have, want);
        int now = atomic_cmpxchg(shelf, have, have - take);
        if (now == have)
            return take;
        have = now;
    }
    return 0;
}
__kernel void stock_reserve(volatile __global int *stock, __global int *granted, volatile __global int *refused, __global const int *item, __global const int *wanted) {
    int order = get_global_id(0);
    int got = take_up_to(&stock[item[order]], wanted[order]);
    granted[order] = got;
    if (got == 0)
        atomic_inc(refused);
}
