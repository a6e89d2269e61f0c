// environ is set before the first constructor, and getenv follows an assignment to it.
#include "parts/case.h"

extern char **environ;

static void first(int argc, char **argv, char **envp) { say("no argument", argv[argc] == 0); }
__attribute__((used, section(".preinit_array"))) static void (*entry)(int, char **, char **) = first;

__attribute__((constructor(101))) static void early(int argc, char **argv, char **envp) {
  say("same", environ == envp);
}

int main(void) {
  static char *own[] = {"AB=long", "A=short=er", "EMPTY=", 0};
  puts(getenv("STARTUP_CASE"));
  environ = own;
  puts(getenv("A"));
  puts(getenv("EMPTY"));
  say("unset", !getenv("STARTUP_CASE") + !getenv("ABC") + !getenv(""));
  environ = 0;
  return getenv("A") != 0;
}
