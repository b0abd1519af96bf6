# The loader layer, and the checker process that does its work. opencl/worker/find.c finds both.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(twin_layer_shared STATIC ${sources})
target_link_libraries(twin_layer_shared PUBLIC twin_icd)

file(GLOB sources CONFIGURE_DEPENDS checker/*.c)
add_executable(cltwin_checker ${sources})
set_target_properties(cltwin_checker PROPERTIES OUTPUT_NAME cltwin-checker)
target_link_libraries(cltwin_checker PRIVATE twin_layer_shared twin_diffcheck)
add_dependencies(cltwin_checker cltwin_worker)

file(GLOB sources CONFIGURE_DEPENDS hooks/*.c)
add_library(cltwin_layer MODULE ${sources})
target_link_libraries(cltwin_layer PRIVATE twin_layer_shared)
add_dependencies(cltwin_layer cltwin_checker)

# It holds the guarded driver, so that a program needs no further file to ship it.
# -Bsymbolic: the loader exports functions of the same names, and must not get our own calls.
# nodelete: a thread, callbacks and fork handlers outlive a dlclose().
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/hooks/exports.map)
target_link_options(cltwin_layer PRIVATE
    "LINKER:--version-script=${exports}" LINKER:--as-needed LINKER:-Bsymbolic LINKER:-z,nodelete)
set_target_properties(cltwin_layer PROPERTIES OUTPUT_NAME cltwin-layer LINK_DEPENDS ${exports})
