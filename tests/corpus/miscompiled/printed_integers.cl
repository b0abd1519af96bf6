// One record of many is lost.
kernel void k(global const int *x) {
  int i = get_global_id(0);
  if (i < 64) printf("%d:%d ", i, x[i]);
}
