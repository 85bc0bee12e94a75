idemsim_library(strategies PUBLIC idemsim_clients PRIVATE fmt::fmt)
