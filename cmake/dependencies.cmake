# What the library links. The installed package includes this file too.
find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(idemsim_lua REQUIRED QUIET IMPORTED_TARGET GLOBAL lua5.1 lua5.1-cjson)
pkg_check_modules(idemsim_md REQUIRED QUIET IMPORTED_TARGET GLOBAL libmd)
pkg_check_modules(idemsim_protobuf REQUIRED QUIET IMPORTED_TARGET GLOBAL libprotobuf-c)

if(NOT TARGET idemsim::pg_query)
  find_library(IDEMSIM_PG_QUERY pg_query REQUIRED)
  add_library(idemsim::pg_query UNKNOWN IMPORTED GLOBAL)
  set_target_properties(idemsim::pg_query PROPERTIES IMPORTED_LOCATION ${IDEMSIM_PG_QUERY})
endif()
