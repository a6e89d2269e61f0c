//! Runs PTX and AMDGPU code objects on the CPU, more strictly than a GPU.
