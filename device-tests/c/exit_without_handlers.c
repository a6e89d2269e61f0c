// _Exit and _exit run nothing, and write knows two files.
// host: no
#include "parts/case.h"

_Noreturn void _exit(int);

static void handler(void) { puts("handler"); }
__attribute__((destructor)) static void fini(void) { puts("fini"); }

int main(int argc, char **argv) {
  atexit(handler);
  at_quick_exit(handler);
  say("written", write(2, "to stderr\n", 10) + write(1, 0, 0));
  say("refused", write(3, "x", 1) == -1);
  if (argc == 1)
    _Exit(0);
  _exit(3);
}
