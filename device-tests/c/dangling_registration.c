// An address in shared or private memory would be gone when its handler ran.
// host: no
#include "parts/case.h"

static __attribute__((address_space(3), loader_uninitialized)) int shared;
static const __attribute__((address_space(4))) int constant = 2;
static int global = 1;

static void show(void *number) { say("value", *(int *)number); }

int main(int argc, char **argv) {
  int private = 3;
  __cxa_atexit(show, &global, 0);
  __cxa_atexit(show, (void *)&constant, 0);
  if (argc > 1)
    __cxa_atexit(show, argv[1][0] == 's' ? (void *)&shared : &private, 0);
}
