// Adds floats into local slots with the compare-and-swap loop that stands in for an atomic addition.
// All sums are small integers, so every order gives the same floats.
void add_local(volatile local float *slot, float amount)
{
    uint guess, found = 0;
    do {
        guess = found;
        found = atomic_cmpxchg((volatile local uint *)slot, guess, as_uint(as_float(guess) + amount));
    } while (found != guess);
}

kernel void local_float_sum(global float *out)
{
    local float sums[4];
    int me = get_local_id(0);
    if (me < 4)
        sums[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int slot = 0; slot < 4; slot++)
        add_local(&sums[slot], me * (slot + 1));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 4)
        out[me] = sums[me];
}
