twin_layer(twin_diffcheck twin_emu twin_core twin_dep::jansson)
