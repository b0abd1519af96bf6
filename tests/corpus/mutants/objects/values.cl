// Values that are set, in range, and computed in a fixed order.
int next(int *state) { return *state = *state * 3 + 1; }
int sign_of(int x) {
  if (x < 0) return -1;
  return x > 0;
}
kernel void values(global int *out, global const int *in, int n) {
  int i = get_global_id(0), x = in[i], state = x, set = 1, total = 0;
  int3 v = (int3)(x, 1, 2);
  if (i > 3) set = 2;
  total += set + sign_of(x) + v.hi.x;
  total += x / n;
  total += (x - n) / -1;
  total += x + n;
  total += (int)(x * 1.0f);
  total += convert_int_sat(x * 1e20f) & 1;
  total += mul24(x, n);
  total += clamp(x, 0, n);
  total += clz(x);
  total += x++ + n;
  total += next(&state) - x;
  if (x < 0) __builtin_unreachable();
  for (uint j = n; j > 0; j--) total ^= 1;
  out[i] = total;
}
