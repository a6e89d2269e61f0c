// What gpu_rt.h offers: a lock for all lanes, the thread's place, and the runtime's own C names.
// run: --blocks 3 --threads 70
#include "parts/case.h"
#include <gpu_rt.h>

static __gpu_rt_lock lock;
static unsigned sum, wrapped;

static void add(void *amount) { sum += *(unsigned *)amount; }

int puts(const char *text) {
  wrapped++;
  return __gpu_rt_puts(text);
}

__attribute__((destructor)) static void report(void) {
  say("sum", sum);
  say("wrapped", wrapped);
}

int main(void) {
  unsigned amount = __gpu_rt_thread_count() * 1000 + __gpu_rt_thread_index();
  __gpu_rt_with_lock(&lock, add, &amount);
}
