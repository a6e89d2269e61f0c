// A product of operands masked to 24 bits, which is also added to, keeps its masks.
#include "parts/case.h"

__attribute__((noinline)) void square(long *results, short a, short b) {
  long masked = a & 0xffffffl;
  results[0] = masked * masked;
  results[1] = masked * masked + b;
}

volatile short first = -2, second = 5;

int main(void) {
  long results[2];
  square(results, first, second);
  puts(results[1] - results[0] == 5 ? "kept" : "lost");
}
