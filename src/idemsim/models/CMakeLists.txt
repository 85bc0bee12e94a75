idemsim_library(models PUBLIC idemsim_sim idemsim_redis idemsim_sql
                PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers>)
idemsim_add_subdirectories()
