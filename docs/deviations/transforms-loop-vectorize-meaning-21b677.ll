; LLVM 19 to 22, transforms.mutants.refines: A loop that selects a constant if any element passes a
; test becomes an `or` of all the tests. One on poison then spoils the others, though a later one
; would have replaced it.
; opt -S -passes=loop-vectorize case.ll
; input: {"arguments": ["object 0+0"], "objects": [{"bytes": "01000080156f71010100000001000001fbffffffffffff1f040000001f000000", "align": 1, "poison": [4, 5, 6, 7, 12, 13, 14, 15], "name": "object 0"}]}
target triple = "x86_64-unknown-linux-gnu"

define i32 @mutant.2(ptr %0) {
  br label %2

2:                                                ; preds = %2, %1
  %3 = phi i32 [ 0, %1 ], [ %10, %2 ]
  %4 = phi i32 [ 0, %1 ], [ %9, %2 ]
  %5 = zext i32 %3 to i64
  %6 = getelementptr i32, ptr %0, i64 %5
  %7 = load i32, ptr %6, align 1
  %8 = icmp eq i32 %7, 0
  %9 = select i1 %8, i32 %4, i32 1
  %10 = add i32 %3, 1
  %11 = icmp ne i32 %10, 8
  br i1 %11, label %2, label %12

12:                                               ; preds = %2
  ret i32 %9
}
