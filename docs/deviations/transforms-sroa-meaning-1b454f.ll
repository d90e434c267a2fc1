; LLVM 15 to 22, transforms.wide.refines: Vectors in one `alloca` are passed through an integer, so
; one poison lane makes the others poison.
; opt -S -passes=sroa case.ll
; input: []
target datalayout = "i32:64-n8:16:32:64"

define <2 x i16> @main() {
  %1 = alloca i32, align 8
  store <4 x i8> <i8 0, i8 poison, i8 0, i8 0>, ptr %1, align 1
  %2 = load <2 x i16>, ptr %1, align 1
  ret <2 x i16> %2
}
