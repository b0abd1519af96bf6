// Inserts five-letter words over four letters into a trie, whose nodes come from a pool; a loser keeps its spare node.
#define FANOUT 4
#define LETTERS 5
kernel void trie_insert(volatile global int *child, volatile global int *ends, volatile global int *allocated, global const uint *words) {
    uint word = words[get_global_id(0)];
    int node = 0;
    int spare = 0;
    for (int depth = 0; depth < LETTERS; depth++) {
        uint letter = (word >> (2 * depth)) & (FANOUT - 1);
        volatile global int *link = &child[node * FANOUT + letter];
        int next = atomic_or(link, 0);
        if (next == 0) {
            if (spare == 0)
                spare = atomic_inc(allocated);
            next = atomic_cmpxchg(link, 0, spare);
            if (next == 0) {
                next = spare;
                spare = 0;
            }
        }
        node = next;
    }
    atomic_inc(&ends[node]);
}
