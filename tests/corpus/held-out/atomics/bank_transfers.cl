// Applies transfers between accounts, refusing any that would overdraw.
#define FEE 2
static bool withdraw(volatile __global int *account, int sum)
{
    int have = atomic_add(account, 0);
    while (have >= sum) {
        int was = atomic_cmpxchg(account, have, have - sum);
        if (was == have)
            return true;
        have = was;
    }
    return false;
}

__kernel void bank_transfers(__global const int *src, __global const int *dst, __global const int *amount,
                             __global int *balance, __global char *status, __global int *fees)
{
    int t = get_global_id(0);
    bool ok = withdraw(balance + src[t], amount[t] + FEE);
    if (ok) {
        atomic_add(balance + dst[t], amount[t]);
        atomic_add(fees, FEE);
    }
    status[t] = ok ? 1 : -1;
}
