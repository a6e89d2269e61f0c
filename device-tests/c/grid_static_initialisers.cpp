// Initialisers that use their function's locals, branch and loop, reached by divergent lanes.
// run: --blocks 3 --threads 100
// cc: -g
#include "parts/case.h"

static unsigned tickets, winners, total;

struct Cell {
  unsigned value = 2;
  Cell() { ADD(total, 1000); }
  ~Cell() { total += 100000; }
};

static unsigned twice(const unsigned &value) { return 2 * value; }

template <int N> static unsigned visit(unsigned ticket) {
  unsigned won = 0, five = 5;
  static unsigned first = (won++, ticket % 2 ? twice(five) : five + five);
  static Cell cells[N];
  ADD(winners, won);
  return first + cells[N - 1].value;
}

[[gnu::destructor]] static void report() {
  say("winners", winners);
  say("total", total);
}

int main() {
  unsigned ticket = ADD(tickets, 1);
  for (unsigned round = 0; round < 2; round++)
    ADD(total, (ticket + round) % 2 ? visit<3>(ticket) : visit<20>(ticket));
}
