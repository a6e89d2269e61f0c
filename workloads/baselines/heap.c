// ../heap.c with CUDA's malloc.
#include "../heap.c"

__attribute__((device_kernel)) void start(int *status) {
  int own = main(0, 0, 0);
  if (own != 0)
    *status = own;
}
