// Operations without undefined cases, for generated programs.

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long;
using f16 = _Float16;
using f32 = float;
using f64 = double;
#define INLINE static inline __attribute__((always_inline))

template <class T> constexpr bool is_float = T(0.5) != 0;
template <class T> using Pair = T __attribute__((ext_vector_type(2)));

template <class T, class From> INLINE T to(From value) {
  if constexpr (is_float<From> && !is_float<T>) {
    return value > -30000 && value < 30000 ? T(i32(value)) : T(7);
  } else if constexpr (sizeof(T) == 2 && is_float<T>) {
    return T(f32(value));
  } else if constexpr (is_float<T> && sizeof(From) == 16) {
    return T(i64(value));
  } else {
    return T(value);
  }
}

template <class T> INLINE u64 bits(T value) {
  u64 all = 0;
  __builtin_memcpy(&all, &value, sizeof(T) < 8 ? sizeof(T) : 8);
  return value == value ? all : 1;
}

template <class P> INLINE auto pair(P both) { return both.x < both.y ? both.x : -both.y; }
template <class T> INLINE T divide(T a, T b) { return b == 0 || b == T(-1) ? a : a / b; }
template <class T> INLINE T modulo(T a, T b) { return b == 0 || b == T(-1) ? a : a % b; }

template <class T> INLINE T load(u8 *memory, u64 at) {
  T value;
  __builtin_memcpy(&value, memory + at % 32, sizeof(T));
  return value;
}

template <class T> INLINE void store(u8 *memory, u64 at, T value) {
  __builtin_memcpy(memory + at % 32, &value, sizeof(T));
}

#define EACH(name, ...) __builtin_elementwise_##name(__VA_ARGS__)
