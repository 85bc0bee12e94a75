pkg_check_modules(process_clients REQUIRED QUIET IMPORTED_TARGET hiredis libpq)
idemsim_tests(live_process idemsim_live_process PkgConfig::process_clients)

# Runs under the preloaded clock, which a sanitizer's runtime would refuse.
add_executable(timed_wait programs/timed_wait.cpp)
idemsim_configure(timed_wait)
target_compile_options(timed_wait PRIVATE -fno-sanitize=all)
target_link_options(timed_wait PRIVATE -fno-sanitize=all)
target_compile_definitions(live_process_tests PRIVATE IDEMSIM_TIMED_WAIT="$<TARGET_FILE:timed_wait>")
add_dependencies(live_process_tests timed_wait)
