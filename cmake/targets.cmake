# One target a folder, made of the sources in that folder.

function(idemsim_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF UNITY_BUILD_BATCH_SIZE 32)
  # A user's build type should not make the search ten times slower, nor their first build long.
  if(NOT idemsim_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE -O2)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  endif()
  if(IDEMSIM_DEVELOPER)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Werror
                                             -Wno-missing-field-initializers)
    # In a unity build, g++ takes each source file for a header and warns of its coroutine frames.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# For code that no run passes through, where optimising costs build time and gains nothing.
function(idemsim_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<OR:$<CONFIG:Release>,$<NOT:$<BOOL:${idemsim_IS_TOP_LEVEL}>>>:-Og>)
endfunction()

# idemsim_library(NAME [PUBLIC libraries...] [PRIVATE libraries...]) makes idemsim_NAME.
function(idemsim_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(idemsim_${name} STATIC ${sources})
  idemsim_configure(idemsim_${name})
  set_target_properties(idemsim_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(idemsim_${name} PUBLIC $<BUILD_INTERFACE:${idemsim_SOURCE_DIR}/src>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(idemsim_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY idemsim_libraries idemsim_${name})
endfunction()

# idemsim_tests(NAME libraries...) makes the GoogleTest program NAME_tests.
function(idemsim_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  idemsim_configure(${name}_tests)
  idemsim_optimise_lightly(${name}_tests)
  target_include_directories(${name}_tests PRIVATE ${idemsim_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_tests PRIVATE IDEMSIM_SOURCE_DIR="${idemsim_SOURCE_DIR}")
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name} TIMEOUT 600)
endfunction()

# idemsim_embed(TARGET FUNCTION files...) compiles the files into TARGET, which gets them from
#   std::span<const idemsim::EmbeddedFile> idemsim::FUNCTION();
function(idemsim_embed target function)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DFILES=${ARGN}" -DOUTPUT=${source} -P
            ${idemsim_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${ARGN} ${idemsim_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

function(idemsim_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
