; LLVM 13 to 22, transforms.pipeline.refines: `maximum(maximum(x, c), x)` becomes the inner call,
; though only that has `nsz`. A +0.0 may then become -0.0.
; opt -S -passes=instsimplify case.ll
; input: ["0x0"]

define fp128 @mutant.36(fp128 %0) {
  %2 = call nsz fp128 @llvm.maximum.f128(fp128 %0, fp128 0xL0000000000000000C000400000000000)
  %3 = call fp128 @llvm.maximum.f128(fp128 %2, fp128 %0)
  ret fp128 %3
}

declare fp128 @llvm.maximum.f128(fp128, fp128)
