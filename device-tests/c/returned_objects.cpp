// A function builds its result in place, also where that is not on the stack.
#include "parts/case.h"

struct Pinned {
  Traced traced;
  const Pinned *self = this;
  Pinned(unsigned id) : traced(id) {}
  Pinned(const Pinned &) = delete;
  void check() const { say(self == this ? "in place" : "moved", traced.id); }
};

struct Many {
  unsigned zeros[40];
  Pinned first;
  struct Counted {
    unsigned value = 7;
    Counted() {}
  } counted[50];
};

struct Maker {
  virtual Pinned make(unsigned id) const { return Pinned(id); }
};

[[gnu::noinline]] static Pinned make(unsigned id) { return Pinned(id); }
[[gnu::noinline]] static Pinned pass_on(unsigned id) { return make(id); }
[[gnu::noinline]] static Many make_many(unsigned id) { return {{}, make(id), {}}; }

static const Maker maker;
static const Maker *volatile any_maker = &maker;

Pinned global = pass_on(1);
Many many = make_many(2);

struct Holder {
  Pinned member = any_maker->make(3);
} holder;

int main() {
  static Pinned local = make(4);
  Pinned on_stack = make(5);
  global.check();
  many.first.check();
  holder.member.check();
  local.check();
  on_stack.check();
  say("last", many.zeros[39] + many.counted[49].value);
}
