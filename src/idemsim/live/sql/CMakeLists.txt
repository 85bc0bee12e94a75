idemsim_library(live_sql PUBLIC idemsim_sql idemsim_live_process PRIVATE fmt::fmt PkgConfig::idemsim_pq)
