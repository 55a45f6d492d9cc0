file(GLOB sources CONFIGURE_DEPENDS *.cc)
pixtrack_test(validation_test SOURCES ${sources} LIBRARIES pixtrack_validation pixtrack_generator pixtrack_serial Threads::Threads)
