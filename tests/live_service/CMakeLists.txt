idemsim_tests(live_service idemsim_live_service)

# The tests run one example on its real libraries, which are installed from its lock file.
set(example ${idemsim_SOURCE_DIR}/examples/services/node)
set(installed ${example}/node_modules/.package-lock.json)
add_custom_command(
  OUTPUT ${installed}
  COMMAND npm ci --omit=dev --ignore-scripts --silent
  DEPENDS ${example}/package-lock.json
  WORKING_DIRECTORY ${example})
add_custom_target(live_service_packages DEPENDS ${installed})
add_dependencies(live_service_tests live_service_packages)
