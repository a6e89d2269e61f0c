// On the GPU each operation names its rounding mode. On the host the mode is the CPU's.
#ifdef __NVPTX__
#define SET(mode)
#define DO(to, from, ptx, operands, host) \
  asm(ptx " " operands ";" : "=" to(result) : from(a), from(b), from(c))
#else
#pragma STDC FENV_ACCESS ON
extern "C" int fesetround(int);
#ifdef __aarch64__
enum { rn = 0, rp = 1 << 22, rm = 2 << 22, rz = 3 << 22 };
#else
enum { rn = 0, rm = 1 << 10, rp = 2 << 10, rz = 3 << 10 };
#endif
#define SET(mode) fesetround(mode)
#define DO(to, from, ptx, operands, host) result = host
#endif

#define SEE(type, ...)                                                      \
  {                                                                         \
    type result;                                                            \
    DO(__VA_ARGS__);                                                        \
    r.see(result != result ? 1 : __builtin_bit_cast(u64, double(result))); \
  }

#define ARITHMETIC(type, reg, mode)                                                       \
  SEE(type, reg, reg, "add" mode, "%0, %1, %2", a + b)                                    \
  SEE(type, reg, reg, "sub" mode, "%0, %1, %2", a - b)                                    \
  SEE(type, reg, reg, "sub" mode, "%0, %1, %1", a - a)                                    \
  SEE(type, reg, reg, "mul" mode, "%0, %1, %2", a * b)                                    \
  SEE(type, reg, reg, "div" mode, "%0, %1, %2", a / b)                                    \
  SEE(type, reg, reg, "fma" mode, "%0, %1, %2, %3", __builtin_elementwise_fma(a, b, c)) \
  SEE(type, reg, reg, "rcp" mode, "%0, %1", 1 / a)                                        \
  SEE(type, reg, reg, "sqrt" mode, "%0, %1", __builtin_elementwise_sqrt(a))

#define MODE(mode)                                                                          \
  NOINLINE void in_##mode(Random &r, float a, float b, float c) {                           \
    SET(mode);                                                                              \
    ARITHMETIC(float, "f", "." #mode ".f32")                                                \
    SEE(float, "f", "f", "cvt." #mode "i.f32.f32", "%0, %1", __builtin_rintf(a))            \
    SET(rn);                                                                                \
  }                                                                                         \
  NOINLINE void in_##mode(Random &r, double a, double b, double c) {                        \
    SET(mode);                                                                              \
    ARITHMETIC(double, "d", "." #mode ".f64")                                               \
    SEE(float, "f", "d", "cvt." #mode ".f32.f64", "%0, %1", a)                              \
    SET(rn);                                                                                \
  }                                                                                         \
  NOINLINE void in_##mode(Random &r, long a, long b, long c) {                              \
    SET(mode);                                                                              \
    SEE(float, "f", "l", "cvt." #mode ".f32.s64", "%0, %1", a)                              \
    SEE(double, "d", "l", "cvt." #mode ".f64.s64", "%0, %1", a)                             \
    SET(rn);                                                                                \
  }

MODE(rn) MODE(rz) MODE(rm) MODE(rp)

template <class T, class Bits> void in_every_mode(Random &r) {
  // Values of like size cancel, and edgy ones are subnormal, infinite or not numbers.
  Bits base = r.bits();
  T values[3];
  for (T &value : values) value = __builtin_bit_cast(T, Bits(r.edgy() ^ (base & 1 ? base : 0)));
  auto [a, b, c] = values;
  in_rn(r, a, b, c), in_rz(r, a, b, c), in_rm(r, a, b, c), in_rp(r, a, b, c);
}

u64 run(Random r) {
  for (int i = 0; i < 6; i++)
    in_every_mode<float, u32>(r), in_every_mode<double, u64>(r), in_every_mode<long, u64>(r);
  return r.hash;
}
