find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

idemsim_add_subdirectories()
