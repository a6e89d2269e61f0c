// Counts wrong results in words[0], and rounds in words[1].

#define INLINE static inline __attribute__((always_inline))
#define FETCH(name, cell, value) __scoped_atomic_fetch_##name(cell, value, 0, __MEMORY_SCOPE_DEVICE)

INLINE void meet() {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
  __builtin_amdgcn_s_barrier();
}

template <class T> INLINE T operand(u32 thread) { return T(int(thread * 37 % 64) - 20); }

// Each operation has a cell of its own, and gives the same result in any order.
template <class T, class Pointer> INLINE void round(u64 *words, Pointer cells) {
  constexpr bool integer = T(0.5) == 0;
  if (thread() < 9) cells[thread()] = 8;
  meet();
  T mine = operand<T>(thread()), seen = 0;
  FETCH(add, cells + 0, mine), FETCH(sub, cells + 1, mine);
  FETCH(min, cells + 2, mine), FETCH(max, cells + 3, mine);
  if constexpr (integer) {
    FETCH(and, cells + 4, T(mine | 8)), FETCH(or, cells + 5, T(mine & 0x55)), FETCH(xor, cells + 6, mine);
    while (!__atomic_compare_exchange_n(cells + 7, &seen, T(seen + mine), true, 0, 0));
    FETCH(add, cells + 7, T(__atomic_exchange_n(cells + 8, mine, 0) - mine));
  }
  meet();
  if (thread() == 0) {
    T expected[8] = {8, 8, 8, 8, 8, 8, 8, 8};
    for (u32 other = 0; other < 100; other++) {
      T value = operand<T>(other);
      expected[0] += value, expected[1] -= value;
      if (value < expected[2]) expected[2] = value;
      if (value > expected[3]) expected[3] = value;
      if constexpr (integer) expected[5] |= value & 0x55, expected[6] ^= value, expected[7] += value;
    }
    // The swaps' differences add up to the first value less the last.
    if constexpr (integer) expected[7] += 8 - cells[8];
    for (int i = 0; i < 8; i++) words[0] += cells[i] != expected[i];
    words[1]++;
  }
  meet();
}

SHARED u64 near[9];

template <class T> NOINLINE void through_a_flat_pointer(u64 *words, T *cells) { round<T>(words, cells); }

template <class T> INLINE void everywhere(u64 *words) {
  round<T>(words, (T *)(words + 2));
  round<T>(words, (T *)near);
  through_a_flat_pointer(words, (T *)(sizeof(T) == 4 ? (u64 *)near : words + 2));
}

KERNEL {
  everywhere<u8>(words), everywhere<short>(words), everywhere<u32>(words), everywhere<int>(words);
  everywhere<u64>(words), everywhere<long>(words), everywhere<float>(words), everywhere<double>(words);
}
