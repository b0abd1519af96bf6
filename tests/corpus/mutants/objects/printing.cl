// A format that suits its arguments.
kernel void printing(global int *out) {
  int i = get_global_id(0);
  if (i == 0) printf("%d %.1f %v2hld %s %lu\n", i, 1.5f, (int2)(i, 1), "text", (ulong)i);
  out[i] = i;
}
