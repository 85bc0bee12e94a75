idemsim_library(live_process PUBLIC idemsim_sim PRIVATE fmt::fmt Threads::Threads)

# The clock's folder comes first in the alphabet, so its target exists by now.
get_target_property(clock_folder idemsim_clock BINARY_DIR)
idemsim_embed(idemsim_live_process clock_library_files ${clock_folder}/libidemsim_clock.so)
add_dependencies(idemsim_live_process idemsim_clock)
idemsim_optimise_lightly(idemsim_live_process)
