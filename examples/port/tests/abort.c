// The port's abort wins over gpu-rt's, although it is in an archive.

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  printf("last words");
  abort();
}
