// One auction round: each bidder bids on its best item and learns whether it was already outbid.
__kernel void auction_bids(__global const int *value, __global const int *price, __global uint *best_bid,
                           __global int *outbid, int items)
{
    int who = get_global_id(0);
    int best = -1000;
    int second = -1000;
    int choice = 0;
    for (int j = 0; j < items; j++) {
        int gain = value[who * items + j] - price[j];
        if (gain > best) {
            second = best;
            best = gain;
            choice = j;
        } else {
            second = max(second, gain);
        }
    }
    uint offer = price[choice] + best - second + 1;
    uint packed = (offer << 16) | who;
    uint rival = atomic_max(&best_bid[choice], packed);
    outbid[who] = rival > packed;
}
