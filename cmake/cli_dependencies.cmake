# What idemsim::cli links besides. The installed package includes this file for COMPONENTS cli.
pkg_check_modules(idemsim_hiredis REQUIRED QUIET IMPORTED_TARGET GLOBAL hiredis)
pkg_check_modules(idemsim_pq REQUIRED QUIET IMPORTED_TARGET GLOBAL libpq)
