// Pointers that are used while their objects live, and compared within one object.
const int *larger(const int *a, const int *b) { return *a > *b ? a : b; }
kernel void pointers(global int *out, global const int *in) {
  int i = get_global_id(0), first = in[i], second = 7;
  const int *p = larger(&first, &second), *q = &first;
  {
    int inner = i + 1;
    q = &second;
    first += inner;
  }
  out[i] = *p + *q + (in + i < in + 4) + (int)(&in[i] - in);
}
