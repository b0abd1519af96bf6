twin_suite(front twin_emu)
