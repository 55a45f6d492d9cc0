add_library(test_reference STATIC EXCLUDE_FROM_ALL audit.cc candidates.cc fit.cc hits.cc pixels.cc quality.cc vertices.cc)
target_compile_options(test_reference PRIVATE -O2)
target_link_libraries(test_reference PUBLIC test_support)
