// A kernel that prints a float.
kernel void k(global float *out, global const float *x) {
  int i = get_global_id(0); out[i] = x[i] * 2; if (i == 3) printf("x[%d] = %.3f\n", i, x[i]);
}
