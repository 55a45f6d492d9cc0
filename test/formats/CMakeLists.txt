pixtrack_test(formats_test SOURCES conditions_test.cc raw_file_test.cc LIBRARIES test_support)
