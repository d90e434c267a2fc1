; LLVM 15 to 22, transforms.memcpyopt.refines: When a call slot is forwarded, the destination's
; `alloca` is given the source's alignment, even if that is lower. Accesses keep the alignment that
; it had.
; opt -S -passes=memcpyopt case.ll
; input: []

define void @main() {
  %1 = alloca <9 x i8>, align 16
  %2 = alloca { i32, i32, i32, i32 }, align 4
  %3 = alloca <8 x i16>, align 16
  store i8 0, ptr %1, align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %2, ptr %1, i32 1, i1 false)
  %4 = load [4 x i32], ptr %2, align 1
  store [4 x i32] %4, ptr %3, align 1
  %5 = load i32, ptr %3, align 8
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i32, i1)
