idemsim_tests(sql idemsim_sql fmt::fmt)
