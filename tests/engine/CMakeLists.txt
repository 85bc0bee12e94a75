idemsim_tests(engine idemsim::idemsim)
