; LLVM 13 to 22, transforms.mutants.verifies: A `bitcast` of a shuffle, to lanes whose width neither
; divides its own nor is a multiple of it, becomes a shuffle with the wrong number of lanes.
; opt -S -passes=vector-combine case.ll

define void @mutant.42() {
  %1 = shufflevector <3 x i32> zeroinitializer, <3 x i32> poison, <3 x i32> zeroinitializer
  %2 = bitcast <3 x i32> %1 to <4 x i24>
  call void null(<4 x i24> %2)
  ret void
}
