pkg_check_modules(idemsim_pq REQUIRED QUIET IMPORTED_TARGET GLOBAL libpq)
idemsim_library(live_sql PUBLIC idemsim_sql idemsim_live_process PRIVATE fmt::fmt PkgConfig::idemsim_pq)
