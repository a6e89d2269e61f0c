// A kernel that uses none of the runtime: each thread multiplies a row by a vector.
#include <gpuintrin.h>

static volatile float matrix[256][8], vector[8], product[256];

#ifdef WITHOUT_RUNTIME
__gpu_kernel void _start(void) {
#else
int main(void) {
#endif
  unsigned row = __gpu_thread_id(0) % 256;
  float sum = 0;
  for (int column = 0; column < 8; column++)
    sum += matrix[row][column] * vector[column];
  product[row] = sum;
}

#ifdef BUSY_STARTUP
int atexit(void (*)(void));
int puts(const char *);

static void leave(void) { puts("leaving"); }

__attribute__((constructor)) static void arrive(void) {
  puts("arriving");
  atexit(leave);
}
#endif
