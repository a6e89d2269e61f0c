// The least that a driver can launch.
__attribute__((device_kernel)) void start(int *status) {}
