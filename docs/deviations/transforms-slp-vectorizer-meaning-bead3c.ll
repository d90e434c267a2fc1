; LLVM 15 to 22, transforms.mutants.refines: Stores through a `noalias` pointer are moved below a
; call that may unwind, to join a later one. If it does unwind, the caller does not see them.
; opt -S -passes=slp-vectorizer case.ll
; input: [{"bytes": "02010303030301020302010001020103030303010203020100010201030303030102030201000102010303030301020302010001020103030303010203020100", "align": 16}]
target triple = "x86_64-unknown"

define void @mutant.0(ptr noalias %0) {
  %2 = getelementptr i32, ptr %0, i32 1
  store i32 0, ptr %2, align 1
  %3 = getelementptr i32, ptr %0, i32 2
  store i32 0, ptr %3, align 1
  %4 = getelementptr i32, ptr %0, i32 3
  store i32 0, ptr %4, align 1
  call void @f()
  store i32 0, ptr %0, align 1
  ret void
}

declare void @f()
