# An application on cltwin, as a project of its own. It takes an installed cltwin, or with
# -DCLTWIN_GIT=URL fetches and builds one.
cmake_minimum_required(VERSION 3.20)
project(pipeline LANGUAGES C)

set(CLTWIN_GIT "" CACHE STRING "A git URL of cltwin, in place of an installed one")
if(CLTWIN_GIT)
    include(FetchContent)
    FetchContent_Declare(cltwin GIT_REPOSITORY "${CLTWIN_GIT}" GIT_TAG HEAD)
    FetchContent_MakeAvailable(cltwin)
else()
    find_package(cltwin 0.1 REQUIRED)
endif()

add_executable(pipeline main.c picture.c pipeline.c reference.c)
target_link_libraries(pipeline PRIVATE cltwin::cltwin m)
cltwin_embed(pipeline NAME pipeline_kernels SOURCES pipeline.cl)

enable_testing()
add_test(NAME pipeline COMMAND pipeline)
cltwin_add_tests(cases)
