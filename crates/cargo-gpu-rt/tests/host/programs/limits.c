// Reaches the limit that its argument names.

#include <gpu_rt.h>

int puts(const char *);
long write(int, const void *, unsigned long);
int atexit(void (*)(void));
int __cxa_atexit(void (*)(void *), void *, void *);

enum { HANDLERS = 1 << 21, WHOLE_PRINT = 1 << 20 };

static unsigned accepted;
static void handler(void) {}
static void destructor(void *object) {}

// Registered first, so it runs last.
static void report(void) { puts(accepted == HANDLERS - 1 ? "full" : "not at the limit"); }
__attribute__((constructor)) static void first(void) { atexit(report); }

static char text[2][3 * WHOLE_PRINT];

static int recurse(volatile int *outer) {
  volatile int own = *outer;
  return recurse(&own) + own;
}

int main(int count, char **arguments) {
  unsigned own = 0, me = __gpu_rt_thread_index();
  switch (arguments[1][0]) {
  case 'a':
    while (!atexit(handler)) own++;
    __atomic_fetch_add(&accepted, own, __ATOMIC_RELAXED);
    return 0;
  case 'c':
    for (;;) __cxa_atexit(destructor, 0, 0);
  case 's':
    return recurse(&count);
  default:
    own = arguments[1][0] == 'w' ? WHOLE_PRINT : 3 * WHOLE_PRINT;
    __builtin_memset(text[me], 'a' + me, own);
    return write(1, text[me], own) != own;
  }
}
