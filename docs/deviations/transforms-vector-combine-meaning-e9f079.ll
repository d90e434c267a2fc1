; LLVM 20 to 22, transforms.wide.refines: A splat of a product of splats is dropped, though under
; `nsz` the lanes of that product may be zeros of different signs.
; opt -S -passes=vector-combine case.ll
; input: [["0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0", "0x0"]]

define <8 x float> @main(<8 x float> %0) {
  %2 = shufflevector <8 x float> %0, <8 x float> zeroinitializer, <8 x i32> zeroinitializer
  %3 = fmul nsz <8 x float> %2, zeroinitializer
  %4 = shufflevector <8 x float> %3, <8 x float> poison, <8 x i32> zeroinitializer
  ret <8 x float> %4
}
