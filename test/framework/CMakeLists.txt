pixtrack_test(framework_test SOURCES framework_test.cc LIBRARIES pixtrack_framework Threads::Threads)
