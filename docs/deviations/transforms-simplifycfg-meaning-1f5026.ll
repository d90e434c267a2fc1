; LLVM 18 to 22, transforms.mutants.refines: A `switch` on a narrow integer becomes a lookup with no
; range check, in a table that lacks the last value. The shift is then out of range, and the result
; poison.
; opt -S '-passes=simplifycfg<switch-to-lookup>' case.ll
; input: ["0x7"]
target datalayout = "n32"

define i3 @mutant.4(i3 %0) {
  switch i3 %0, label %2 [
    i3 0, label %3
    i3 1, label %4
    i3 2, label %5
  ]

2:                                                ; preds = %1
  ret i3 0

3:                                                ; preds = %1
  ret i3 0

4:                                                ; preds = %1
  ret i3 0

5:                                                ; preds = %1
  ret i3 1
}
