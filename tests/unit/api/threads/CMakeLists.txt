# No Criterion suite: that maps its memory at addresses which ThreadSanitizer keeps for itself.
if(TARGET test_host)
    add_executable(test_threads threads.c ../host/host.c)
    target_link_libraries(test_threads PRIVATE
        cltwin::cltwin twin_core ${TWIN_OpenCL_LIBRARY} ${CMAKE_DL_LIBS})
    target_compile_definitions(test_threads PRIVATE
        TWIN_BINARY_DIR="${PROJECT_BINARY_DIR}" TWIN_OPENMP_LIBRARY="${TWIN_OPENMP_LIBRARY}")
    cltwin_embed(test_threads NAME triple SOURCES ../host/triple.cl)
    add_dependencies(test_threads cltwin_icd)
    add_test(NAME threads COMMAND test_threads)
endif()
