// The scatter of a counting sort, into buckets of fixed room.
kernel void bucket_scatter(global int *out, global int *next, global const int *key) {
  int i = get_global_id(0);
  out[atomic_inc(&next[key[i]])] = i + 1;
}
