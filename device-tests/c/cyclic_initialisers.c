// Variables that point to themselves and to each other are complete before any code runs.
#include "parts/case.h"

struct node {
  const struct node *next;
  unsigned value;
};

struct node alone = {&alone, 1};
extern const struct node ring_b, ring_c;
const struct node ring_a = {&ring_b, 2}, ring_b = {&ring_c, 3}, ring_c = {&ring_a, 4};
static struct node table[2] = {{&table[1], 5}, {&table[0], 6}};
struct node outside = {&ring_c, 7};

static struct __attribute__((packed)) {
  char before;
  void *self;
} packed = {8, &packed};

static void walk(const struct node *volatile node) {
  unsigned digits = 0;
  for (int step = 0; step < 5; step++, node = node->next)
    digits = digits * 10 + node->value;
  say("walk", digits);
}

__attribute__((constructor(101))) static void early(void) { walk(&ring_a); }

int main(void) {
  table[1].value = 9;
  walk(&alone);
  walk(table);
  walk(&outside);
  char *volatile self = packed.self;
  say("packed", *self);
}
