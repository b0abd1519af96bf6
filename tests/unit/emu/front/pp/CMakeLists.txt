twin_suite(preprocess twin_emu)
