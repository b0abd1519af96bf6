int stride(void) { return STEP; }
