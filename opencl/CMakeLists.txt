twin_layer(twin_opencl twin_core twin_dep::opencl_headers)

# Where cltwin-worker is installed: in full, and from the libraries' and the programs' folder.
set(folder ${CMAKE_INSTALL_FULL_LIBEXECDIR}/cltwin)
file(RELATIVE_PATH from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${folder})
file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${folder})
file(RELATIVE_PATH modules ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cltwin)
set_source_files_properties(worker/find.c PROPERTIES COMPILE_DEFINITIONS
    "TWIN_LIBEXEC=\"${folder}\";TWIN_LIB_TO_LIBEXEC=\"${from_lib}\";TWIN_BIN_TO_LIBEXEC=\"${from_bin}\";TWIN_BIN_TO_MODULES=\"${modules}\"")
