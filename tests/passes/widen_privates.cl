// passes: strip_annotations tidy widen_privates
// The array is interleaved for four lanes: element i of lane l is at 16 * i + 4 * l.
kernel void k(global int *out, int i, int j) {
  int a[3];
  a[i] = 1;
  *out = a[j];
}
