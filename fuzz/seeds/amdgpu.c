// Has relocations, shared memory, a dynamic stack, an inlined call, room for any code, and a fault.

int value, *pointer = &value;
__attribute__((address_space(3), loader_uninitialized)) int near[64];

static void poke(volatile int *words) { words[*pointer + 1024] = near[*words & 63]; }
__attribute__((noinline)) static void callee(int *words) { poke(words); }
void (*volatile indirect)(int *) = callee;

__attribute__((device_kernel)) void test(int *words) {
  // The room is `s_nop 7`, and starts with an address of each memory at hand.
  int own[4];
  asm volatile(".fill 64, 4, 0xbf800007" ::"{s[0:1]}"(words), "{v[0:1]}"(words), "{v[2:3]}"(own),
               "{v[4:5]}"((int *)near), "{v6}"(__builtin_amdgcn_workitem_id_x() * 4),
               "{s[2:3]}"(callee) : "v130", "memory");
  indirect(words);
}
