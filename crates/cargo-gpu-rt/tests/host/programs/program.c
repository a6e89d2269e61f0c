// The smallest program: a manifest, the host's pointer and a kernel that does nothing.

#pragma GCC visibility push(protected)

__attribute__((used, section(".gpu_rt.manifest"))) const char manifest[13] = "{\"version\":1}";

void *__gpu_rt_host;

__attribute__((device_kernel)) void _start(int launch) {}
