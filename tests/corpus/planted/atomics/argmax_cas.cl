// Finds the index of a highest score in each of eight rows; among equal scores the first to arrive stays.
#define ROWS 8
kernel void argmax_cas(volatile global int *best, global const int *scores, int n) {
    int me = get_global_id(0);
    for (int r = 0; r < ROWS; r++) {
        global const int *row = scores + r * n;
        int mine = row[me];
        int holder = atomic_add(&best[r], 0);
        while (mine > row[holder]) {
            int was = atomic_cmpxchg(&best[r], holder, me);
            if (was == holder)
                break;
            holder = was;
        }
    }
}
