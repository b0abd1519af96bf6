// Exhaustive knapsack search with a shared incumbent, logging every improvement.
#define ITEMS 14
#define PER_ITEM 16
kernel void knapsack_bound(constant int *weight, constant int *profit, global int *incumbent,
                           global int2 *history, global int *n_history, int capacity)
{
    for (int k = 0; k < PER_ITEM; k++) {
        int subset = get_global_id(0) * PER_ITEM + k;
        int w = 0;
        int gain = 0;
        for (int i = 0; i < ITEMS; i++) {
            if (subset >> i & 1) {
                w += weight[i];
                gain += profit[i];
            }
        }
        if (w <= capacity && atomic_max(incumbent, gain) < gain) {
            int at = atomic_inc(n_history);
            history[at] = (int2)(subset, gain);
        }
    }
}
