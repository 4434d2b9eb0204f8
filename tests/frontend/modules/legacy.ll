; In the style of SPIR 1.2: old mangling, a list of kernels and an integer sampler.
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z10atomic_addPVU3AS1ii(ptr addrspace(1), i32)
declare spir_func <2 x i32> @_Z6vload2mPKU3AS1i(i64, ptr addrspace(1))
declare spir_func <4 x i32> @_Z11read_imagei11ocl_image2d11ocl_samplerDv2_i(ptr addrspace(1), i32, <2 x i32>)

; p[0] += p[3]
define spir_kernel void @add(ptr addrspace(1) %p) {
  %pair = call spir_func <2 x i32> @_Z6vload2mPKU3AS1i(i64 1, ptr addrspace(1) %p)
  %last = extractelement <2 x i32> %pair, i32 1
  %old = call spir_func i32 @_Z10atomic_addPVU3AS1ii(ptr addrspace(1) %p, i32 %last)
  ret void
}

; *p = the pixel at (5, 0)
define spir_kernel void @sample(ptr addrspace(1) %p, ptr addrspace(1) %image, i32 %sampler) {
  %pixel = call spir_func <4 x i32> @_Z11read_imagei11ocl_image2d11ocl_samplerDv2_i(
      ptr addrspace(1) %image, i32 %sampler, <2 x i32> <i32 5, i32 0>)
  store <4 x i32> %pixel, ptr addrspace(1) %p
  ret void
}

!opencl.kernels = !{!0, !1}
!0 = !{ptr @add, !{!"kernel_arg_type", !"int*"}, !{!"kernel_arg_name", !"p"},
       !{!"reqd_work_group_size", i32 2, i32 1, i32 1}}
!1 = !{ptr @sample, !{!"kernel_arg_type", !"int4*", !"image2d_t", !"sampler_t"},
       !{!"kernel_arg_access_qual", !"none", !"read_only", !"none"}}
