// Classes with virtual functions link without libc++abi, and a pure one ends the program.
// host: no
// cc: -fexceptions
#include "parts/case.h"

struct Base {
  [[gnu::noinline]] Base(bool early) {
    if (early)
      describe();
  }
  void describe() const {
    const Base *volatile self = this;
    puts(self->name());
  }
  virtual const char *name() const = 0;
};

struct Left : virtual Traced {
  Left() : Traced(0) {}
};

struct Derived : Base, Left {
  Derived(bool early) : Traced(1), Base(early) {}
  const char *name() const override { return "derived"; }
};

int main(int argc, char **) {
  try {
    static Derived object(argc > 1);
    object.describe();
  } catch (...) {
    puts("caught");
  }
}
