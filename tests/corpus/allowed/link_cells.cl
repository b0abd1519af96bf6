// Linked lists built by exchange, and slots claimed by compare-and-swap.
kernel void link_cells(global int *head, global int *next, global int *owner,
                       global const int *cell) {
  int i = get_global_id(0);
  next[i] = atomic_xchg(&head[cell[i]], i);
  atomic_cmpxchg(&owner[cell[i]], -1, i);
}
