twin_layer(twin_emu twin_core twin_dep::sleef OpenMP::OpenMP_C)
twin_embed(twin_emu twin_builtin_files builtins/*.h builtins/*.cl)
twin_embed(twin_emu twin_support_files emit/support/*.h)
