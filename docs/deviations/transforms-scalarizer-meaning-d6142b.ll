; LLVM 13 to 22, transforms.wide.refines: An `insertelement` compares its index with each lane
; number, cut to the type of that index. If that is too narrow for the vector, several lanes are
; replaced.
; opt -S -passes=scalarizer case.ll
; input: [["0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x1", "0x0"], "0x2"]

define <8 x i32> @main(<8 x i32> %0, i2 %1) {
  %3 = insertelement <8 x i32> %0, i32 0, i2 %1
  ret <8 x i32> %3
}
