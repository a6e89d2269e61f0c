// All that is printed before, in and after main arrives, in order.

#include <stdio.h>
#include <stdlib.h>

static struct Object {
  Object() { printf("constructor,"); }
  ~Object() { printf("destructor,"); }
} object;

[[gnu::destructor]] static void fini() {
  printf("fini,");
  atexit([] { puts("late handler"); });
}

int main(int argc, char **argv) {
  printf("main %d %s,", -argc, argv[argc - 1]);
  exit(0);
}
