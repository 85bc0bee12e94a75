# One ctest entry, so that all the tests share one server.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(live_sql_tests ${sources})
idemsim_configure(live_sql_tests)
idemsim_optimise_lightly(live_sql_tests)
target_include_directories(live_sql_tests PRIVATE ${idemsim_SOURCE_DIR}/tests)
target_compile_definitions(live_sql_tests PRIVATE IDEMSIM_SOURCE_DIR="${idemsim_SOURCE_DIR}")
target_link_libraries(live_sql_tests PRIVATE idemsim_live_sql fmt::fmt rapidcheck GTest::gmock
                                             GTest::gtest_main)
add_test(NAME live_sql COMMAND live_sql_tests)
set_tests_properties(live_sql PROPERTIES LABELS live_sql TIMEOUT 600)
