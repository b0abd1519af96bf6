// Passes a 3-vector from a private table through two variables, in a loop of 32 turns.
kernel void stale_component(global ulong3 *out, int n)
{
    ulong3 newer = (ulong3)(1);
    ulong3 older = (ulong3)(9462605229904499069UL);
    ulong3 table[4] = {(ulong3)(1), (ulong3)(9223372036854775809UL), (ulong3)(1), (ulong3)(1)};
    for (uint bit = 1; bit; bit *= 2) {
        older = newer;
        newer = table[n];
    }
    out[1] = older;
}
