cmake_minimum_required(VERSION 3.25)
project(
  idemsim
  VERSION 0.2.0
  DESCRIPTION "A deterministic simulator that checks idempotency strategies"
  LANGUAGES CXX)

option(IDEMSIM_DEVELOPER "Strict warnings as errors" OFF)
option(IDEMSIM_TESTS "Build idemsim's own tests" OFF)
option(IDEMSIM_FUZZERS "Build the libFuzzer programs" OFF)
option(IDEMSIM_EXAMPLES "Build the C++ example in this tree" OFF)
option(IDEMSIM_CLI "Build idemsim::cli and the idemsim command" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
if(IDEMSIM_CLI)
  include(cmake/cli_dependencies.cmake)
endif()
include(cmake/targets.cmake)

add_subdirectory(src/idemsim)

if(IDEMSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(IDEMSIM_FUZZERS)
  add_subdirectory(fuzz)
endif()
if(IDEMSIM_EXAMPLES)
  add_subdirectory(examples/project)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
