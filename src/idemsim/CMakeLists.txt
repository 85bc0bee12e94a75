find_package(Boost 1.81 REQUIRED CONFIG)
find_package(nlohmann_json 3 REQUIRED)

add_subdirectory(sim)
add_subdirectory(models)
add_subdirectory(scenarios)
add_subdirectory(reports)
add_subdirectory(harness)

add_library(idemsim INTERFACE)
target_link_libraries(idemsim INTERFACE idemsim_harness)
add_library(idemsim::idemsim ALIAS idemsim)

if(IDEMSIM_LIVE)
  add_subdirectory(live)
  add_subdirectory(cli)
endif()
