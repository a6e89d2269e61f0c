// A program calls the guard functions itself, and the first winner gives up.
// run: --blocks 3 --threads 100
#include "parts/case.h"

int __cxa_guard_acquire(unsigned long *);
void __cxa_guard_release(unsigned long *);
void __cxa_guard_abort(unsigned long *);

static unsigned long guard;
static unsigned winners, gave_up, value, total;

__attribute__((destructor)) static void report(void) {
  say("winners", winners);
  say("gave up", gave_up);
  say("total", total);
  say("first byte", *(unsigned char *)&guard != 0);
}

int main(void) {
  if (__cxa_guard_acquire(&guard)) {
    if (winners++ == 0) {
      __cxa_guard_abort(&guard);
      ADD(gave_up, 1);
      return 0;
    }
    value = 2;
    __cxa_guard_release(&guard);
  }
  ADD(total, value);
}
