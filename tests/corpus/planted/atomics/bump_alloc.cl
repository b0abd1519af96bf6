// Allocates a block of varying size for each work-item from a bump allocator, and fills it behind a header.
int bump(volatile global int *top, int words, int capacity) {
    int start = atomic_add(top, words);
    return start + words <= capacity ? start : -1;
}
kernel void bump_alloc(global int *heap, volatile global int *top, global int *handles, global const int *sizes, int capacity) {
    int id = get_global_id(0);
    int n = sizes[id];
    int block = bump(top, n + 1, capacity);
    handles[id] = block;
    if (block < 0)
        return;
    heap[block] = n;
    for (int k = 0; k < n; k++)
        heap[block + 1 + k] = id * 16 + k;
}
