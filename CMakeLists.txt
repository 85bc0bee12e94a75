cmake_minimum_required(VERSION 3.25)
project(
  idemsim
  VERSION 0.1.0
  DESCRIPTION "A deterministic simulator that checks idempotency strategies"
  LANGUAGES CXX)

option(IDEMSIM_DEVELOPER "Strict warnings as errors" OFF)
option(IDEMSIM_TESTS "Build idemsim's own tests" OFF)
option(IDEMSIM_LIVE "Build the idemsim command, with --live and --service" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(src/idemsim)

if(IDEMSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
