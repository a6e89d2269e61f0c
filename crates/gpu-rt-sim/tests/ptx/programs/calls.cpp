struct Odd { char tag; short parts[3]; double weight; u8 tail[5]; };

NOINLINE Odd by_value(Odd odd, signed char small, bool flag, u128 wide) {
  odd.parts[u8(small) % 3] += small + flag;
  odd.tail[wide % 4] = wide >> 70;
  odd.weight *= 1.5;
  return odd;
}

NOINLINE u64 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct Shape { virtual u64 area(u64) const = 0; };
struct Square : Shape { u64 area(u64 side) const override { return side * side; } };
struct Spiral : Shape { u64 area(u64 turns) const override { return fibonacci(turns % 9); } };
extern "C" void __cxa_pure_virtual() { __builtin_trap(); }
const Square square;
const Spiral spiral;
const Shape *shapes[] = {&square, &spiral};

struct __attribute__((packed)) Packed { char tag; const char *text; };
Packed packed[] = {{1, "first"}, {2, &"second"[2]}};

NOINLINE u64 sum(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  u64 total = 0;
  while (count--) total += __builtin_va_arg(list, int), total += __builtin_va_arg(list, double);
  __builtin_va_end(list);
  return total;
}

NOINLINE void sort(u32 *items, int count) {
  if (count < 2) return;
  int low = 0;
  for (int i = 0; i < count; i++) {
    u32 item = items[i];
    if (item <= items[count - 1]) items[i] = items[low], items[low++] = item;
  }
  sort(items, low - 1), sort(items + low, count - low);
}

NOINLINE void on_the_stack(Random &r, int count) {
  u32 *items = (u32 *)__builtin_alloca(count * sizeof(u32));
  for (int i = 0; i < count; i++) items[i] = r.bits();
  sort(items, count);
  for (int i = 0; i < count; i++) r.see(items[i]);
}

// Its loop has two entries.
NOINLINE void machine(Random &r) {
  int steps = 0;
  if (r.bits() % 2) goto middle;
  while (++steps < 20) {
    switch (r.bits() % 9) {
    case 0: r.see(1); continue;
    case 1: r.see(fibonacci(steps % 5)); break;
    case 2: steps += 2; [[fallthrough]];
    case 3: r.see(steps); break;
    case 4: if (steps > 12) return; break;
    case 5: r.state ^= 77; goto middle;
    case 6: r.see(shapes[steps % 2]->area(steps)); continue;
    }
    r.see(3);
  middle:
    r.see(r.bits());
  }
}

Odd (*volatile indirect)(Odd, signed char, bool, u128) = by_value;

u64 run(Random r) {
  Odd odd = {1, {2, 3, 4}, 0.25, {5, 6, 7, 8, 9}};
  u64 small = r.bits();
  odd = indirect(by_value(odd, small, small & 256, u128(small) << 40), -7, true, 3);
  for (short part : odd.parts) r.see(part);
  for (u8 byte : odd.tail) r.see(byte);
  r.see(odd.weight * 64), r.see(packed[small % 2].text[small % 3]);
  r.see(sum(2, int(small % 100), 2.0, 3, 4.0));
  on_the_stack(r, r.bits() % 24 + 1);
  machine(r);
  return r.hash;
}
