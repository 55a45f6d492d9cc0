add_library(pixtrack_physics STATIC search_plan.cc)
