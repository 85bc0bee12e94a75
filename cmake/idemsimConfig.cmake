include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/idemsim_library.cmake)

if("cli" IN_LIST idemsim_FIND_COMPONENTS)
  include(${CMAKE_CURRENT_LIST_DIR}/cli_dependencies.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/idemsim_cli.cmake)
endif()
