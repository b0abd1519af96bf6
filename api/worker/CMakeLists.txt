# opencl/worker/find.c looks for it beside the library, and in libexec/cltwin.
add_executable(cltwin_worker main.c)
set_target_properties(cltwin_worker PROPERTIES OUTPUT_NAME cltwin-worker)
target_link_libraries(cltwin_worker PRIVATE twin_diffcheck)
