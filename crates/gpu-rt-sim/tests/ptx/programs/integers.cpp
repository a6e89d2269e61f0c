template <class T> T draw(Random &r) {
  u128 high = r.edgy();
  return T(high << 64 | r.edgy());
}

template <class T> void see(Random &r, T value) {
  r.see(u64(value));
  r.see(u64(u128(value) >> 64));
}

template <class U, class S> NOINLINE void operations(Random &r, U a, U b) {
  constexpr u32 width = sizeof(U) * 8;
  using Wide = decltype(a + 0u);
  S x = a, y = b;
  u32 count = b % width;
  see(r, U(a + b)), see(r, U(a - b)), see(r, U(Wide(a) * b)), see(r, U(~a & b | a ^ 5));
  see(r, U(Wide(a) << count)), see(r, a >> count), see(r, x >> count), see(r, x >> 3 & 31);
  see(r, U(Wide(a) << count | a >> (width - count) % width));
  if (b != 0) see(r, a / b), see(r, a % b);
  if (y != 0 && y != -1) see(r, x / y), see(r, x % y);
  see(r, a / 7), see(r, x / 10), see(r, x % 9);
  see(r, a < b), see(r, x < y), see(r, a >= b), see(r, x <= y), see(r, a == b), see(r, x > 3);
  see(r, a < b ? a : b), see(r, x > y ? x : y), see(r, x < 0 ? U(-a) : a);
  see(r, __builtin_popcountg(a)), see(r, __builtin_clzg(a, 0)), see(r, __builtin_ctzg(a, 0));
  see(r, __builtin_elementwise_bitreverse(a)), see(r, __builtin_elementwise_add_sat(x, y));
  see(r, __builtin_elementwise_sub_sat(a, b));
  U u;
  S s;
  see(r, __builtin_add_overflow(a, b, &u)), see(r, __builtin_sub_overflow(x, y, &s));
  see(r, __builtin_mul_overflow(a, b, &u)), see(r, u), see(r, s);
  see(r, u128(a) * b), see(r, (signed char)a), see(r, short(a)), see(r, int(a));
}

template <class U, class S> void width(Random &r) {
  U a = draw<U>(r);
  operations<U, S>(r, a, draw<U>(r));
}

template <class T, int count> NOINLINE void vectors(Random &r) {
  typedef T Vector __attribute__((ext_vector_type(count)));
  Vector a, b;
  for (int i = 0; i < count; i++) a[i] = r.edgy(), b[i] = r.edgy();
  Vector c = __builtin_elementwise_max(a + b, a ^ b) >> 1;
  c.xy = c.yx;
  for (int i = 0; i < count; i++) r.see(c[i]);
}

u64 run(Random r) {
  for (int i = 0; i < 3; i++) {
    width<u8, signed char>(r), width<u16, short>(r), width<u32, int>(r), width<u64, long>(r);
    r.see(__builtin_bswap64(r.bits())), r.see(__builtin_bswap32(r.bits()));
    r.see(__builtin_bswap16(r.bits()));
  }
  width<u128, __int128>(r);
  vectors<u8, 4>(r), vectors<u8, 16>(r), vectors<u16, 2>(r), vectors<u16, 8>(r), vectors<u32, 4>(r);
  return r.hash;
}
