// Parallel first-fit packing: each item reserves room in the first bin that can take it.
__kernel void first_fit_bins(__global const uint *weight, volatile __global uint *load, __global int *bin_of,
                             __global uint *offset, int bins, uint limit)
{
    const int item = get_global_id(0);
    const uint w = weight[item];
    int b = 0;
    uint guess = 0;
    while (b < bins) {
        if (guess + w > limit) {
            b++;
            guess = 0;
            continue;
        }
        uint actual = atomic_cmpxchg(&load[b], guess, guess + w);
        if (actual == guess)
            break;
        guess = actual;
    }
    bin_of[item] = b < bins ? b : -1;
    offset[item] = guess;
}
