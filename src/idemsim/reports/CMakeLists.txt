idemsim_library(reports PUBLIC idemsim_sim PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers>
                $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Only this file needs Boost.Math.
set_source_files_properties(interval.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

file(GLOB report_assets CONFIGURE_DEPENDS assets/*)
idemsim_embed(idemsim_reports report_asset_files ${report_assets})
