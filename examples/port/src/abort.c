// A port adds to one of gpu-rt's functions by defining it and calling the original.

#include <gpu_rt.h>
#include <stdio.h>
#include <stdlib.h>

void abort(void) {
  fflush(stdout);
  __gpu_rt_abort();
}
