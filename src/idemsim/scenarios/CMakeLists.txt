idemsim_library(scenarios PUBLIC idemsim_strategies
                PRIVATE fmt::fmt tomlplusplus::tomlplusplus $<BUILD_INTERFACE:Boost::headers>
                        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
file(GLOB builtin_scenarios CONFIGURE_DEPENDS ${idemsim_SOURCE_DIR}/scenarios/*.toml)
idemsim_embed(idemsim_scenarios builtin_scenario_files ${builtin_scenarios})
# Every run passes through this file, and through no other of the folder.
set_source_files_properties(world.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                 COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)
