idemsim_tests(cli nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE IDEMSIM_COMMAND="$<TARGET_FILE:idemsim_command>")
add_dependencies(cli_tests idemsim_command)
