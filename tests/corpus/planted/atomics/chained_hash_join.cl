// Builds the chained hash table of a join: nodes come from a pool and are pushed by compare-and-swap.
#define NBUCKETS 128
typedef struct {
    uint key;
    int value;
    int next;
} Node;
static inline uint bucket_of(uint key) {
    return (key * 2654435761u) >> 25;
}
kernel void chained_hash_join(volatile global int *buckets, global Node *nodes, volatile global int *used, global const uint *keys, global const int *payload) {
    size_t row = get_global_id(0);
    int n = atomic_inc(used);
    nodes[n].key = keys[row];
    nodes[n].value = payload[row];
    volatile global int *head = &buckets[bucket_of(keys[row]) % NBUCKETS];
    int guess = -1;
    for (;;) {
        nodes[n].next = guess;
        int found = atomic_cmpxchg(head, guess, n);
        if (found == guess)
            break;
        guess = found;
    }
}
