// Generic pointers that are cast back to their own space, and structs that are assigned apart.
typedef struct { int x, y; } Point;
kernel void spaces(global int *out, global atomic_int *counts) {
  int i = get_global_id(0);
  atomic_int own;
  union { Point points[2]; struct { int first; Point middle; } skewed; } both = {{{i, 1}, {2, 3}}};
  int *any = out + i;
  atomic_int *counter = counts + i;
  both.points[1] = both.points[0];
  *(global int *)any = both.points[1].y + sizeof(global int *) / sizeof(size_t);
  atomic_store(counter, i);
}
