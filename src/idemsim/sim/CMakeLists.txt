idemsim_library(sim PRIVATE fmt::fmt Threads::Threads $<BUILD_INTERFACE:Boost::headers>)
