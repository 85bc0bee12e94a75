# Loaded into other people's programs, so it brings no sanitizer and no C++ runtime with it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(idemsim_clock MODULE ${sources})
idemsim_configure(idemsim_clock)
target_include_directories(idemsim_clock PRIVATE ${idemsim_SOURCE_DIR}/src)
target_compile_options(idemsim_clock PRIVATE -O2 -fno-sanitize=all -fno-exceptions -fno-rtti
                                             -ftls-model=initial-exec -U_FORTIFY_SOURCE)
target_link_options(idemsim_clock PRIVATE -fno-sanitize=all -s LINKER:--as-needed)
set_target_properties(idemsim_clock PROPERTIES CXX_VISIBILITY_PRESET hidden)
