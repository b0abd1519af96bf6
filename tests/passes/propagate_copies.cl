// passes: propagate_copies
// The reads of a are replaced. b has two values, so its read stays.
kernel void k(global int *out, int n) {
  int a = n + 1, b = 0;
  if (a) b = a;
  *out = b;
}
