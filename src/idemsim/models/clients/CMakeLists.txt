idemsim_library(clients PUBLIC idemsim_models PRIVATE fmt::fmt)
