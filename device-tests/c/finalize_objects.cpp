// __dso_handle stands for the static objects, and a null handle for every handler.
#include "parts/case.h"

extern "C" void *__dso_handle;

static char other;
static void show(void *text) { puts(static_cast<char *>(text)); }

Traced first(1), second(2);

int main() {
  __cxa_atexit(show, const_cast<char *>("other handle"), &other);
  __cxa_finalize(&__dso_handle);
  static Traced local(3);
  atexit([] { puts("plain"); });
  __cxa_finalize(nullptr);
  puts("main ends");
}
