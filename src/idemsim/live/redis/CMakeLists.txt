idemsim_library(live_redis PUBLIC idemsim_redis PRIVATE idemsim_live_process fmt::fmt
                PkgConfig::idemsim_hiredis)
idemsim_optimise_lightly(idemsim_live_redis)
