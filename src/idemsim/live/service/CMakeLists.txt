idemsim_library(live_service PUBLIC idemsim_live_process idemsim_harness
                PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers>
                        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
idemsim_optimise_lightly(idemsim_live_service)
idemsim_embed(idemsim_live_service node_preload_files ${CMAKE_CURRENT_SOURCE_DIR}/node_preload.cjs)
