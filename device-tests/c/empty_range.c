// A loop that carries only constant pointers crashes LLVM's inference of address spaces.
#include "parts/case.h"

static const char text[] = "found";

static inline const char *skip(const char *at, int count, const char *otherwise) {
  if (!count)
    return otherwise;
  while (count--) {
    puts("step");
    at += 1;
  }
  return at;
}

int main(int argc, char **argv) {
  say("letter", *skip((const char *)8, argc - 1, text));
  return 0;
}
