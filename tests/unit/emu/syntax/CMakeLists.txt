twin_suite(syntax twin_emu)
