// Persistent work-items that take jobs from a queue.
kernel void work_queue(global float *out, global int *next, global const float *in, int jobs) {
  for (int job = atomic_inc(next); job < jobs; job = atomic_inc(next))
    out[job] = cbrt(in[job]) * 1.5f;
}
