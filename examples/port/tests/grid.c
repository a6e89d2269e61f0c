// Every thread prints to one buffer.

#include <gpu_rt.h>
#include <stdio.h>

static unsigned written;

__attribute__((destructor)) static void report(void) { printf("%u bytes\n", written); }

int main(void) {
  int length = printf("thread %u\n", (unsigned)__gpu_rt_thread_index());
  __atomic_fetch_add(&written, length, __ATOMIC_RELAXED);
}
