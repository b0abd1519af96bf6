// passes: promote
// x gets a phi at the end of the branch, and i one at the start of the loop.
kernel void k(global int *out, int n) {
  int x = 1;
  if (n) x = 2;
  for (int i = 0; i < n; i++) *out = x;
}
