file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cltwin_cli ${sources})
set_target_properties(cltwin_cli PROPERTIES OUTPUT_NAME cltwin)
add_executable(cltwin::cli ALIAS cltwin_cli)
target_link_libraries(cltwin_cli PRIVATE twin_layer_shared twin_diffcheck)
add_dependencies(cltwin_cli cltwin_layer cltwin_icd)
twin_embed(cltwin_cli twin_kernel_files
    ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/kernels/*.h
    ${PROJECT_SOURCE_DIR}/kernels/*.json)
twin_embed(cltwin_cli twin_fault_files
    ${PROJECT_SOURCE_DIR}/kernels/faults/*.cl ${PROJECT_SOURCE_DIR}/kernels/faults/*.json)
twin_embed(cltwin_cli twin_manual_files *.man)
