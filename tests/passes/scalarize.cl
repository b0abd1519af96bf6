// passes: strip_annotations tidy scalarize
// The union becomes a variable. The array has a varying index, and stays.
kernel void k(global int *out, float x, int i) {
  union { float f; int i; } u;
  int a[2];
  u.f = x;
  a[i] = 1;
  *out = u.i + a[0];
}
