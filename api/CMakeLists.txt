# Each folder here with a CMakeLists.txt is a way into cltwin.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/package/CMakeLists.txt$")
foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
