using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
using u128 = unsigned __int128;

#define NOINLINE __attribute__((noinline))

// Draws inputs from a seed, and folds results into a hash.
struct Random {
  u64 state, hash = 0;

  u64 bits() {
    u64 z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
  // Often small, or close to a power of two.
  u64 edgy() {
    u64 value = bits(), kind = bits();
    u64 near = (1ul << value % 64) + (value >> 8) % 3 - 1;
    return kind % 4 == 0 ? near : kind % 4 == 1 ? -near : kind % 4 == 2 ? value >> (kind >> 58) : value;
  }
  void see(u64 value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 29); }
};

#if defined __NVPTX__ || defined __AMDGCN__
#define KERNEL extern "C" __attribute__((device_kernel)) void test(u64 *words)
#define SHARED __attribute__((address_space(3), loader_uninitialized))
#define CONSTANT __attribute__((address_space(4)))
#endif

#ifdef __NVPTX__
static inline u32 thread() { return __nvvm_read_ptx_sreg_tid_x(); }
static inline u32 block() { return __nvvm_read_ptx_sreg_ctaid_x(); }
static inline u64 me() { return block() * __nvvm_read_ptx_sreg_ntid_x() + thread(); }
#elif defined __AMDGCN__
static inline u32 thread() { return __builtin_amdgcn_workitem_id_x(); }
static inline u32 block() { return __builtin_amdgcn_workgroup_id_x(); }
static inline u64 me() { return block() * __builtin_amdgcn_workgroup_size_x() + thread(); }
#endif
