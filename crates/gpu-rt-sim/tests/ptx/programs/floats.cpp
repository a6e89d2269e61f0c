static void see(Random &r, double value) {
  r.see(value != value ? 1 : __builtin_bit_cast(u64, value));
}

template <class F, class Bits> F draw(Random &r) {
  u64 bits = r.edgy();
  return r.bits() % 2 ? __builtin_bit_cast(F, Bits(bits)) : F(short(r.bits()) / 16.0f);
}

template <class F> NOINLINE void arithmetic(Random &r, F a, F b) {
  see(r, F(a + b)), see(r, F(a - b)), see(r, F(a * b)), see(r, F(a / b)), see(r, -a);
  r.see(a < b), r.see(a <= b), r.see(a == b), r.see(a != b), r.see(!(a > b)), r.see(a != a);
  if (a > -30000 && a < 30000) r.see(short(a)), r.see(int(a)), r.see(long(a));
}

template <class F> NOINLINE void library(Random &r, F a, F b, F c) {
  arithmetic(r, a, b);
  see(r, __builtin_elementwise_fma(a, b, c)), see(r, __builtin_elementwise_abs(a));
  see(r, __builtin_elementwise_sqrt(a)), see(r, __builtin_elementwise_copysign(a, b));
  see(r, __builtin_elementwise_floor(a)), see(r, __builtin_elementwise_ceil(a));
  see(r, __builtin_elementwise_trunc(a)), see(r, __builtin_elementwise_rint(a));
  see(r, __builtin_elementwise_round(a)), see(r, float(a)), see(r, _Float16(a));
  if (a == a && b == b && a != b) see(r, __builtin_elementwise_minnum(a, b));
  if (a >= 0 && a < 1e19) r.see(u64(a));
  u64 n = r.edgy();
  see(r, F(n)), see(r, F(long(n))), see(r, F(u32(n))), see(r, F(int(n))), see(r, F(u8(n)));
}

template <class F, class Bits> void format(Random &r) {
  F a = draw<F, Bits>(r), b = draw<F, Bits>(r), c = draw<F, Bits>(r);
  if constexpr (sizeof(F) == 2) arithmetic(r, a, b);
  else library(r, a, b, c);
}

u64 run(Random r) {
  for (int i = 0; i < 8; i++) format<float, u32>(r), format<double, u64>(r), format<_Float16, u16>(r);
  return r.hash;
}
