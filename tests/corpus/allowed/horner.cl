// Horner's rule across statements, and mad, under -cl-mad-enable.
kernel void horner(global float *out, global const float *in, constant float *terms) {
  size_t i = get_global_id(0);
  float sum = 0.0f;
  for (int k = 0; k < 8; k++) {
    sum *= in[i];
    sum += terms[k];
  }
  out[i] = mad(sum, in[i], 0.75f);
}
