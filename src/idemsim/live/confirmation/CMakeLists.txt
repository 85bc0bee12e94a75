idemsim_library(live_confirmation PUBLIC idemsim_scenarios
                PRIVATE idemsim_live_redis idemsim_live_sql fmt::fmt $<BUILD_INTERFACE:Boost::headers>)
idemsim_optimise_lightly(idemsim_live_confirmation)
