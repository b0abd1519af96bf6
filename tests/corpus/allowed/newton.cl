// Newton's method, which stops when rounding says so.
kernel void newton(global float *root, global int *steps, global const float *in) {
  size_t i = get_global_id(0);
  float x = in[i], step;
  int n = 0;
  do {
    step = (x * x * x - in[i]) / (3.0f * x * x);
    x -= step;
    n++;
  } while (fabs(step) > 1e-3f && n < 40);
  root[i] = x;
  steps[i] = n;
}
