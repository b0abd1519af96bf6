twin_suite(embed cltwin::static)
cltwin_embed(test_embed NAME steps SOURCES "kernel files/steps/steps.cl"
    INCLUDE_DIRECTORIES "kernel files/common"
    VARIANTS -DSTEP=1 -DSTEP=2
    LOCAL_SIZES reverse=16x4)
cltwin_embed(test_embed NAME greet SOURCES "kernel files/greet.cl"
    DEFINES "GREETING=\"a; 'b' $c\"")
target_sources(test_embed PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit/api/runtime/fixture.c ${PROJECT_SOURCE_DIR}/tests/unit/api/runtime/sanitizers.c)
set(link_flags "")
if(CLTWIN_SANITIZE)
    set(link_flags -fsanitize=${CLTWIN_SANITIZE})
endif()
add_dependencies(test_embed cltwin_cli cltwin_shared)
target_compile_definitions(test_embed PRIVATE
    TWIN_PROGRAM="$<TARGET_FILE:cltwin_cli>" TWIN_LIBRARY="$<TARGET_FILE:cltwin_shared>"
    TWIN_LINK_FLAGS="${link_flags}")

add_subdirectory(cases)
