// `cargo xtask stress` defines COUNT, and follows this with that many constructors.

int puts(const char *);

static unsigned next, wrong;

__attribute__((noinline)) static void take_turn(unsigned turn) { wrong += turn != next++; }

#define CONSTRUCTOR(priority, turn) \
  __attribute__((constructor(priority))) static void constructor_##turn(void) { take_turn(turn); }

int main(void) { puts(next == COUNT && !wrong ? "all ran in order" : "lost or out of order"); }
