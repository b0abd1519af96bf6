// Appends records, one or two for each chosen work-item.
typedef struct { int id; float score; short part; uchar tag; } Hit;

kernel void append_records(global Hit *out, global int *count, global const float *in) {
  int i = get_global_id(0);
  int parts = (int)(in[i] * 3.0f);
  int at = atomic_add(count, parts);
  for (int k = 0; k < parts; k++) {
    Hit hit = {i, exp(in[i]), k, i & 7};
    out[at + k] = hit;
  }
}
