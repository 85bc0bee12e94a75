idemsim_tests(live_service idemsim_live_service)

# The tests run a copy of one example, on the libraries that its lock file names.
set(files package.json package-lock.json http.js redlock.js)
list(TRANSFORM files PREPEND ${idemsim_SOURCE_DIR}/examples/services/node/)
add_custom_command(
  OUTPUT node_modules/.package-lock.json
  COMMAND ${CMAKE_COMMAND} -E copy ${files} .
  COMMAND npm ci --omit=dev --ignore-scripts --loglevel=error
  DEPENDS ${files}
  VERBATIM)
add_custom_target(live_service_example DEPENDS node_modules/.package-lock.json)
add_dependencies(live_service_tests live_service_example)
target_compile_definitions(live_service_tests
                           PRIVATE IDEMSIM_REDLOCK="${CMAKE_CURRENT_BINARY_DIR}/redlock.js")
