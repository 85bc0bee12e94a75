idemsim_library(live_sql PUBLIC idemsim_sql idemsim_live_process PRIVATE fmt::fmt PkgConfig::idemsim_pq)
idemsim_optimise_lightly(idemsim_live_sql)
