# A small C library with its own stdio, started by gpu-rt. See docs/ports.md.
cmake_minimum_required(VERSION 3.21)
project(port C CXX)

add_library(port STATIC src/stdio.c src/abort.c)
target_include_directories(port PUBLIC include)

enable_testing()
foreach(source order.cpp grid.c abort.c)
  cmake_path(GET source STEM name)
  add_executable(${name} tests/${source})
  target_link_libraries(${name} port)
endforeach()

add_test(NAME order COMMAND order word)
set_tests_properties(order PROPERTIES
  PASS_REGULAR_EXPRESSION "constructor,main -2 word,destructor,fini,late handler\n$")

add_test(NAME grid COMMAND grid --blocks 2 --threads 100)
set_tests_properties(grid PROPERTIES PASS_REGULAR_EXPRESSION "\nthread 199\n.*2090 bytes\n$")

add_test(NAME abort COMMAND abort)
set_tests_properties(abort PROPERTIES PASS_REGULAR_EXPRESSION "last words")
