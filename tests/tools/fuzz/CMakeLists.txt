# scripts/fuzz-front makes the build that these need. Any other only compiles and lints them.
if(NOT CLTWIN_SANITIZE MATCHES "fuzzer-no-link")
    add_library(fuzz_sources OBJECT module.c mutate.c)
    target_link_libraries(fuzz_sources PRIVATE twin_emu)
    return()
endif()

foreach(name fuzz_module fuzz_language)
    add_executable(${name} module.c mutate.c)
    target_link_libraries(${name} PRIVATE twin_emu)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()

# Preprocessing the built-in library takes most of a run, so this one links only a part of it.
set(part prelude.h types.h work_items.cl unsupported.cl)
list(TRANSFORM part PREPEND ${PROJECT_SOURCE_DIR}/emu/builtins/)
twin_embed(fuzz_language twin_builtin_files ${part})
