idemsim_tests(redis idemsim_redis)
