idemsim_tests(strategies idemsim::idemsim)
