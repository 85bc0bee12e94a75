idemsim_library(harness PUBLIC idemsim_scenarios idemsim_reports
                PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers>
                        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(idemsim_harness PRIVATE IDEMSIM_VERSION="${PROJECT_VERSION}")
