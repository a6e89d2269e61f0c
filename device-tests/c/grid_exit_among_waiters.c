// One lane exits while the rest of its wave polls, in a function that they reach through a pointer.
// run: --threads 100

#include <gpu_rt.h>

int puts(const char *);
_Noreturn void exit(int);

static volatile int ready;

static void poll(void) {
  while (!ready) {
  }
}

static void (*volatile wait)(void) = poll;

int main(void) {
  if (__gpu_rt_thread_index() == 5) {
    puts("ending");
    exit(3);
  }
  wait();
}
