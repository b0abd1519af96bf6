twin_layer(twin_emu twin_core twin_dep::sleef)
twin_embed(twin_emu twin_builtin_files builtins/*.h builtins/*.cl)
twin_embed(twin_emu twin_support_files emit/support/*.h)
set_source_files_properties(
    passes/rewrite.c PROPERTIES COMPILE_DEFINITIONS TWIN_VERIFY_IR=$<BOOL:${CLTWIN_VERIFY_IR}>)

# Batches need their loops over lanes vectorised, which the rest of the project has switched off.
# GCC's fault is in the vectoriser of straight code, so that one stays off.
set_source_files_properties(
    vm/batch_values.c sanitize/batch_access.c sanitize/rules.c
    PROPERTIES COMPILE_OPTIONS "-ftree-vectorize;-fno-tree-slp-vectorize;-fno-math-errno;-fno-trapping-math")

# Each copy of the interpreter's loop is slow to compile with sanitizers. That build therefore tests
# the portable copy, which the others seldom run.
if(CLTWIN_SANITIZE)
    set_source_files_properties(sanitize/execute.c PROPERTIES COMPILE_DEFINITIONS TWIN_ONE_LOOP)
endif()
