; LLVM 17 to 22, transforms.pipeline.verifies: It aborts when it asks PowerPC for the cost of an
; operation on a scalable vector.
; opt -S -passes=ipsccp case.ll
target triple = "powerpc64le-unknown-linux-gnu"

define void @mutant.9(<vscale x 1 x i1> %0) {
  %2 = add <vscale x 1 x i1> zeroinitializer, zeroinitializer
  ret void
}
