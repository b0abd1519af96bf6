twin_suite(embed cltwin::cltwin twin_core)
cltwin_embed(test_embed NAME steps SOURCES "kernel files/steps/steps.cl"
    INCLUDE_DIRECTORIES "kernel files/shared"
    VARIANTS -DSTEP=1 -DSTEP=2
    LOCAL_SIZES reverse=16x4)
cltwin_embed(test_embed NAME greet SOURCES "kernel files/greet.cl"
    DEFINES "GREETING=\"a; 'b' $c\"")
target_sources(test_embed PRIVATE ../api/fixture.c ../api/sanitizers.c)
add_subdirectory(cases)
