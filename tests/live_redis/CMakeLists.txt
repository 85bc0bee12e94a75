if(TARGET idemsim_live_redis)
  idemsim_tests(live_redis idemsim_live_redis rapidcheck)
endif()
