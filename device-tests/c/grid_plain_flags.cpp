// Local statics are built once even where clang is told to leave their guards out.
// run: --blocks 3 --threads 130
// cc: -fno-threadsafe-statics
#include "grid_nested_statics.cpp"
