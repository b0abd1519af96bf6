// One buffer for two parameters, and one variable for two pointers, with no promise against it.
void add(int *to, const int *from) { *to += *from; *to += *from; }
kernel void sharing(global int *out, global const int *in) {
  int i = get_global_id(0), x = in[i];
  add(&x, &x);
  out[i] = x;
  out[i] += in[i];
}
