find_package(Boost 1.81 REQUIRED CONFIG)
find_package(nlohmann_json 3 REQUIRED)

add_subdirectory(sim)
add_subdirectory(models)
if(IDEMSIM_LIVE)
  add_subdirectory(live)
endif()
