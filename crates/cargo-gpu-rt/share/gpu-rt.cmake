# A CMake toolchain file for gpu-rt:
#
#   cmake -B build --toolchain "$(cargo gpu-rt cc --gpu gfx942 -print-file-name=gpu-rt.cmake)"

set(CMAKE_SYSTEM_NAME Generic)

find_program(GPU_RT cargo-gpu-rt REQUIRED)
set(GPU_RT_GPU sm_70 CACHE STRING "The GPU to build for")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GPU_RT GPU_RT_GPU)

if(GPU_RT_GPU MATCHES "^gfx")
  set(CMAKE_SYSTEM_PROCESSOR amdgcn)
else()
  set(CMAKE_SYSTEM_PROCESSOR nvptx64)
endif()

set(CMAKE_C_COMPILER "${GPU_RT}" cc "--gpu=${GPU_RT_GPU}")
set(CMAKE_CXX_COMPILER "${GPU_RT}" cc "--gpu=${GPU_RT_GPU}")
set(CMAKE_CROSSCOMPILING_EMULATOR "${GPU_RT}" exec)

# CMake would take llvm-ar, which may be too old for the bitcode.
find_program(CMAKE_AR ar REQUIRED)
find_program(CMAKE_RANLIB ranlib REQUIRED)

# The machine's own headers and libraries are of no use on a GPU.
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
