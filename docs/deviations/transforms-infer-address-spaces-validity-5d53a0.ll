; LLVM 15 to 22, transforms.mutants.verifies: A phi of an `llvm.ptrmask` that cannot be moved to the
; inferred address space is left with a null operand.
; opt -S -passes=infer-address-spaces case.ll
target triple = "amdgcn-amd-amdhsa"

define void @mutant.2() {
  %1 = addrspacecast ptr addrspace(2) null to ptr
  %2 = call ptr @llvm.ptrmask.p0.i64(ptr %1, i64 0)
  br label %3

3:                                                ; preds = %0
  %4 = phi ptr [ %2, %0 ]
  %5 = load i32, ptr %4, align 1
  ret void
}

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
