// ../objects.cpp under LLVM's sequence: the host builds the arrays, and launches three kernels.
// These do the least that such a startup can, so its time is a lower bound on LLVM libc's.
#define main program
#include "../objects.cpp"

using Entry = void (*)();

static struct {
  void (*function)(void *);
  void *argument;
} handlers[64];
static int registered;

extern "C" {
Entry *__init_array_start, *__init_array_end, *__fini_array_start, *__fini_array_end;
void *__dso_handle;

int __cxa_atexit(void (*function)(void *), void *argument, void *) {
  handlers[registered++] = {function, argument};
  return 0;
}

void _Exit(int) { __builtin_trap(); }

[[clang::device_kernel]] void begin(int *) {
  for (Entry *entry = __init_array_start; entry != __init_array_end; entry++)
    (*entry)();
}

[[clang::device_kernel]] void start(int *status) { *status = program(0, nullptr, nullptr); }

[[clang::device_kernel]] void end(int *) {
  while (registered-- > 0)
    handlers[registered].function(handlers[registered].argument);
  for (Entry *entry = __fini_array_end; entry != __fini_array_start;)
    (*--entry)();
}
}
