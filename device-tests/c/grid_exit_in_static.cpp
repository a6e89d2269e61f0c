// The winner of a guard exits, and the lanes that wait for it end.
// run: --blocks 3 --threads 100
#include "parts/case.h"

Traced global(1);

int main() {
  static int never = (exit(6), 0);
  puts("passed the guard");
}
