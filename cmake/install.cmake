# The installed package, and the .deb and .tar.gz of it.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/idemsim)

# Installs a header and those that it includes, which leaves out every private one.
function(idemsim_install_header header)
  get_property(installed GLOBAL PROPERTY idemsim_installed_headers)
  if(header IN_LIST installed)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY idemsim_installed_headers ${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${header})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES src/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
  file(STRINGS src/${header} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "^#include \"(.*)\".*" "\\1")
  foreach(included IN LISTS includes)
    idemsim_install_header(${included})
  endforeach()
endfunction()
idemsim_install_header(idemsim/rapidcheck.hpp)

get_property(libraries GLOBAL PROPERTY idemsim_libraries)
set(cli_libraries ${libraries})
list(FILTER libraries EXCLUDE REGEX "^idemsim_(cli$|live_)")
list(FILTER cli_libraries INCLUDE REGEX "^idemsim_(cli$|live_)")

install(TARGETS idemsim ${libraries} EXPORT idemsim_library)
install(EXPORT idemsim_library NAMESPACE idemsim:: DESTINATION ${package_folder})
if(IDEMSIM_CLI)
  install(TARGETS idemsim_command)
  install(TARGETS ${cli_libraries} EXPORT idemsim_cli)
  install(EXPORT idemsim_cli NAMESPACE idemsim:: DESTINATION ${package_folder})
endif()

write_basic_package_version_file(idemsimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/idemsimConfig.cmake cmake/dependencies.cmake cmake/cli_dependencies.cmake
              ${PROJECT_BINARY_DIR}/idemsimConfigVersion.cmake DESTINATION ${package_folder})
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The idemsim authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "pkg-config, libfmt-dev, libtomlplusplus-dev, liblua5.1-0-dev, lua-cjson-dev, libmd-dev, \
libpg-query-dev, libprotobuf-c-dev, libhiredis-dev, libpq-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libgtest-dev, librapidcheck-dev, postgresql, redis-server")
include(CPack)
