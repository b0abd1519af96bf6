# The flags that all of our C is compiled with, and the libraries that the layers are built as.
add_library(twin_flags INTERFACE)
target_include_directories(twin_flags INTERFACE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include ${PROJECT_SOURCE_DIR}/api/include)
target_compile_definitions(twin_flags INTERFACE
    _GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 TWIN_VERSION_TEXT="${PROJECT_VERSION}")
# GCC 12's vectoriser drops the rounding from a pair of `(double)(float)x`, and bounds need it.
target_compile_options(twin_flags INTERFACE
    -ffp-contract=off -fno-tree-vectorize
    -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
    $<$<BOOL:${CLTWIN_WERROR}>:-Werror>)
if(CLTWIN_SANITIZE)
    target_compile_options(twin_flags INTERFACE
        -fsanitize=${CLTWIN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(twin_flags INTERFACE -fsanitize=${CLTWIN_SANITIZE})
endif()

# twin_layer(NAME LIBRARY...) builds every .c file in and below this folder as a static library.
function(twin_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC twin_flags ${ARGN})
endfunction()
