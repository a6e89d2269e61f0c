// Handlers and constructors of other signatures than their callers expect.
// cc: -w
#include "parts/case.h"

static int gives_result(void) { return puts("gives a result"); }
static void takes_nothing(void) { puts("takes nothing"); }

__attribute__((constructor)) static int with_result(int argc) { say("argc", argc); return 1; }
__attribute__((destructor)) static long fini(void) { return puts("fini"); }

void main() {
  atexit((void (*)(void))gives_result);
  __cxa_atexit((void (*)(void *))takes_nothing, "ignored", 0);
  __cxa_atexit((void (*)(void *))puts, "puts itself", 0);
  exit(0);
}
