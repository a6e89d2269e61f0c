// A __constant__ object that its constructor or destructor writes to works all the same.
// with: parts/calls_kernel_code.c
// host: no
extern "C" __device__ void note(int);

struct Read {
  int id;
  __device__ ~Read() { note(-id); }
};

struct Built {
  int id;
  __device__ Built(int id) : id(id) { note(id); }
  __device__ ~Built() { note(-id); }
};

struct Cleared {
  volatile int id;
  __device__ void clear() { id = 0; }
  __device__ ~Cleared() {
    note(-id);
    clear();
  }
};

__constant__ Read first{1}, second{2};
__constant__ Built third(3), row[2] = {4, 5};
__constant__ Cleared last{6};

extern "C" __device__ void work() { note(first.id + third.id + row[1].id); }
