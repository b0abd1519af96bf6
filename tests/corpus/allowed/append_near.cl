// Appends the values that pass a threshold, which a few of them meet to within rounding.
kernel void append_near(global int *out, global int *count, global const int *in) {
  int i = get_global_id(0);
  if (exp(log((float)in[i])) >= 200.0f) out[atomic_inc(count)] = i + 1;
}
