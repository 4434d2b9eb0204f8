; A kernel whose name has quotes, control characters, and bytes that are not UTF-8.
target triple = "spir64-unknown-unknown"

define spir_kernel void @"a\22b\5Cc\0A\1B[2J\C2\9B\C3\A9\FF\ED\A0\80%s"(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}
