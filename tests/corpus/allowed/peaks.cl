// Thresholds that decide stores in a loop, and a private list of the values that passed.
kernel void peaks(global float *marks, global float *last, global const float *in) {
  int i = get_global_id(0), count = 0;
  float passed[9] = {0.5f};
  for (int k = 0; k < 8; k++) {
    float root = sqrt(in[i * 8 + k]);
    if (root * root > in[i * 8 + k] + (i & 7)) {
      marks[i * 8 + k] = root;
      passed[++count] = root + k;
    }
  }
  last[i] = passed[count];
}
