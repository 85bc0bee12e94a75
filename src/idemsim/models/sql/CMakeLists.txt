idemsim_library(sql PUBLIC idemsim_sim PRIVATE fmt::fmt idemsim::pg_query
                PkgConfig::idemsim_protobuf $<BUILD_INTERFACE:Boost::headers>)
