idemsim_library(redis PUBLIC idemsim_sim PRIVATE fmt::fmt PkgConfig::idemsim_lua PkgConfig::idemsim_md
                $<BUILD_INTERFACE:Boost::headers>)
