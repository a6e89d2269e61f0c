project('port', 'c', 'cpp', default_options: ['warning_level=2', 'werror=true'])

include = include_directories('include')
port = static_library('port', 'src/stdio.c', 'src/abort.c', include_directories: include)

foreach name, source : {'order': 'order.cpp', 'grid': 'grid.c', 'abort': 'abort.c'}
  program = executable(name, 'tests' / source, include_directories: include, link_with: port)
  test(name, program, should_fail: name == 'abort')
endforeach
