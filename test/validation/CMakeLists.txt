file(GLOB sources CONFIGURE_DEPENDS *.cc)
pixtrack_test(validation_test SOURCES ${sources} LIBRARIES pixtrack_validation Threads::Threads)
