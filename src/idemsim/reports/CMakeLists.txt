idemsim_library(reports PUBLIC idemsim_sim PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers>
                $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
