idemsim_library(live_service PUBLIC idemsim_live_process idemsim_harness
                PRIVATE fmt::fmt Boost::headers nlohmann_json::nlohmann_json PkgConfig::idemsim_md)
idemsim_embed(idemsim_live_service node_preload_files ${CMAKE_CURRENT_SOURCE_DIR}/node_preload.cjs)
