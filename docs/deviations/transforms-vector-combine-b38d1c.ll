; LLVM 19 to 22, transforms.mutants.verifies: It crashes when it follows a poison lane through a
; shuffle of a shuffle, before two additions that are shuffled together.
; opt -S -passes=vector-combine case.ll

define void @mutant.37() {
  %1 = shufflevector <16 x i32> zeroinitializer, <16 x i32> zeroinitializer, <16 x i32> zeroinitializer
  %2 = shufflevector <16 x i32> %1, <16 x i32> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 poison, i32 14, i32 15>
  %3 = add <16 x i32> %1, %2
  %4 = add <16 x i32> %1, %2
  %5 = shufflevector <16 x i32> %3, <16 x i32> %4, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 29, i32 0, i32 0>
  ret void
}
