# The libraries that cltwin is built on. CMAKE_PREFIX_PATH finds them in other places.
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)

# core/os/parallel.c loads the compiler's OpenMP runtime when it is first needed.
if(OpenMP_omp_LIBRARY)
    file(REAL_PATH ${OpenMP_omp_LIBRARY} TWIN_OPENMP_LIBRARY)
    set(TWIN_OPENMP_PACKAGE libomp5)
else()
    set(TWIN_OPENMP_LIBRARY libgomp.so.1)
    set(TWIN_OPENMP_PACKAGE libgomp1)
endif()

# Makes the target twin_dep::NAME from a header and, if one is named, a library.
function(twin_dependency name header package)
    find_path(TWIN_${name}_INCLUDE ${header})
    if(ARGN)
        find_library(TWIN_${name}_LIBRARY ${ARGN})
    endif()
    if(NOT TWIN_${name}_INCLUDE OR (ARGN AND NOT TWIN_${name}_LIBRARY))
        message(FATAL_ERROR "${name} is missing: install ${package} (scripts/setup does)")
    endif()
    add_library(twin_dep::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(twin_dep::${name} INTERFACE ${TWIN_${name}_INCLUDE})
    target_link_libraries(twin_dep::${name} INTERFACE ${TWIN_${name}_LIBRARY})
endfunction()

twin_dependency(jansson jansson.h libjansson-dev jansson)
twin_dependency(xxhash xxhash.h libxxhash-dev xxhash)
twin_dependency(sleef sleef.h libsleef-dev sleef)
twin_dependency(opencl_headers CL/cl_icd.h opencl-c-headers)

# What a program needs beside the static library, by path where CMake had to search for it.
set(TWIN_SYSTEM_LIBRARIES ${TWIN_jansson_LIBRARY} ${TWIN_xxhash_LIBRARY} ${TWIN_sleef_LIBRARY}
    ${CMAKE_DL_LIBS} resolv m)
