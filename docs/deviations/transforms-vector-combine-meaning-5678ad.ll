; LLVM 15 to 22, transforms.mutants.refines: Shuffles around a division are packed into fewer lanes,
; and the lanes of the divisor that are left over become poison.
; opt -S -passes=vector-combine case.ll
; input: [["0x1", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0"]]

define <16 x i32> @mutant.32(<16 x i32> %0) {
  %2 = shufflevector <16 x i32> zeroinitializer, <16 x i32> zeroinitializer, <16 x i32> zeroinitializer
  %3 = shufflevector <16 x i32> %0, <16 x i32> zeroinitializer, <16 x i32> zeroinitializer
  %4 = add <16 x i32> %2, %3
  %5 = udiv <16 x i32> %2, %3
  %6 = shufflevector <16 x i32> %4, <16 x i32> %5, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 18>
  ret <16 x i32> %6
}
