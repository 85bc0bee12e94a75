find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
include(GoogleTest)

idemsim_add_subdirectories()
