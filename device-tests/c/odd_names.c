// Aliases, and names that PTX cannot spell or keeps for itself.
// cc: -g
#include "parts/case.h"

int data = 4;
int real(int x) { return x + 1; }
int strong_alias(int) __attribute__((alias("real")));
int weak_alias(int) __attribute__((weak, alias("real")));
extern int data_alias __attribute__((alias("data")));
static int reference(int) __attribute__((weakref("real")));
int absent(void) __attribute__((weak));

volatile int WARP_SZ = 1, param0 = 2, retval0 = 4, func_retval0 = 8, _ = 16, $ = 32, A7 = 64;
volatile int sum_param_0 = 128, function_name = 256, digit_first __asm__("1a.b") = 512;

__attribute__((noinline)) int grüße(int x) { return x * data_alias; }

__attribute__((noinline)) int sum(int x) {
  return grüße(x) + WARP_SZ + param0 + retval0 + func_retval0 + _ + $ + A7 + sum_param_0 +
         function_name + digit_first;
}

int main(int argc, char **argv) {
  data = 1024;
  say("aliases", strong_alias(1) + weak_alias(2) + reference(3));
  say("sum", sum(argc));
  say("absent", absent != 0);
}
