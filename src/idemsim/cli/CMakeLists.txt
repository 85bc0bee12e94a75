find_package(CLI11 2 REQUIRED)

idemsim_library(cli PUBLIC idemsim_harness
                PRIVATE idemsim_live_confirmation idemsim_live_service fmt::fmt
                        $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:Boost::headers>
                        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# CLI11 is the slowest header to compile, and only this file needs it.
set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
add_library(idemsim::cli ALIAS idemsim_cli)

add_executable(idemsim_command main/main.cpp)
idemsim_configure(idemsim_command)
target_link_libraries(idemsim_command PRIVATE idemsim_cli)
set_target_properties(idemsim_command PROPERTIES OUTPUT_NAME idemsim RUNTIME_OUTPUT_DIRECTORY ${idemsim_BINARY_DIR})
