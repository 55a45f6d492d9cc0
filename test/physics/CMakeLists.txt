pixtrack_test(physics_test SOURCES math_test.cc riemann_test.cc LIBRARIES test_support)
