// Comes near each thing that a device may choose, and depends on none.
kernel void inner(global float *out) {
  float kept[8];
  kept[get_local_id(0)] = 1;
  out[get_global_id(0)] = kept[get_local_id(0)];
}
kernel void settled(global float *out, global atomic_int *slots, read_write image1d_t line) {
  int i = get_global_id(0), n = 'a', expected = 0;
  size_t address = (size_t)(out + i);
  inner(out);
  n += address % 16 + (address != 0);
  while (!atomic_compare_exchange_weak(slots + i, &expected, 1)) {}
  if (i == 1) goto before;
  n++;
before:
  for (int k = 0; k < 2; k++) {
    n++;
within:
    n += 2;
    break;
  }
  write_imagef(line, i, read_imagef(line, i) + n);
  atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
  out[i] += exp(read_imagef(line, i).x / 64);
}
