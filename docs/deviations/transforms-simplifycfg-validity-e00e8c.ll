; LLVM 15 to 22, transforms.pipeline.verifies: A `select` is made of the result of a `callbr` in the
; block before it. The module is then invalid.
; opt -S '-passes=simplifycfg<forward-switch-cond;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>' case.ll

define i32 @main(i1 %0) {
  br i1 %0, label %4, label %2

2:                                                ; preds = %1
  %3 = callbr i32 asm "", "=r"()
          to label %5 []

4:                                                ; preds = %1
  ret i32 0

5:                                                ; preds = %2
  ret i32 %3
}
