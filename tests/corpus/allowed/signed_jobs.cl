// Jobs from a queue, whose results say who did them, and how many that one had done before.
kernel void signed_jobs(global int *result, global int *who, global int *before, global int *next,
                        global const int *in) {
  int me = get_global_id(0), done = 0;
  for (int job = atomic_inc(next); job < 300; job = atomic_inc(next)) {
    result[job] = in[job] * 3;
    who[job] = me + get_group_id(0);
    before[job] = done++;
  }
}
