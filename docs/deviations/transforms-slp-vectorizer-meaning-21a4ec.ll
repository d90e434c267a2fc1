; LLVM 22, transforms.slp-vectorizer.refines: A lane that only copies a float is vectorised as a
; product with one, under the fast-math flags of the other lanes. An infinity then becomes poison.
; opt -S -passes=slp-vectorizer case.ll
; input: [{"bytes": "0000000000000000000000000000000000000000000000000000000000000000", "align": 4}, "0x0"]
target triple = "i686-unknown-linux-gnu"

define void @main(ptr %0, float %1) #0 {
  %3 = fmul ninf float %1, 0.000000e+00
  %4 = getelementptr float, ptr %0, i32 1
  store float 0xFFF0000000000000, ptr %4, align 1
  store float %3, ptr %0, align 1
  ret void
}

attributes #0 = { "target-cpu"="pentium4" }
