// Joins the ends of each edge in a lock-free union-find forest and counts the merges.
int find_root(volatile global int *parent, int v) {
    int up = atomic_or(&parent[v], 0);
    while (up != v) {
        v = up;
        up = atomic_or(&parent[v], 0);
    }
    return v;
}
kernel void union_find(volatile global int *parent, global const int2 *edges, volatile global int *merges) {
    int2 e = edges[get_global_id(0)];
    int a = e.x;
    int b = e.y;
    while (true) {
        a = find_root(parent, a);
        b = find_root(parent, b);
        if (a == b)
            return;
        int hi = max(a, b);
        int lo = min(a, b);
        if (atomic_cmpxchg(&parent[hi], hi, lo) == hi) {
            atomic_inc(merges);
            return;
        }
    }
}
