# Each example prints a last line that says what it found, which its test expects.
function(gpusort_example source expected)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE gpusort::gpusort)
  gpusort_warnings(example-${name})
  add_test(NAME example-${name} COMMAND example-${name})
  set_tests_properties(example-${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${expected}\n$")
endfunction()

gpusort_example(order_by.cpp "2000000 orders in order, spilled: yes")
gpusort_example(merge_join.cpp "300000 orders found their customer")
gpusort_example(sort_pairs.c "apple=1 fig=4 fig=2 pear=3")
