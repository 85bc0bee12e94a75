idemsim_tests(harness idemsim::idemsim rapidcheck nlohmann_json::nlohmann_json)
