idemsim_tests(field_cases idemsim::idemsim)
