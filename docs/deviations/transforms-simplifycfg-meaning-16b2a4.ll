; LLVM 13 to 19, transforms.simplifycfg.late.refines: A load is speculated on the strength of the
; `!dereferenceable` of another, which is speculated with it and loses that metadata.
; opt -S '-passes=simplifycfg<forward-switch-cond;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>' case.ll
; input: ["0x0"]

define void @main(i1 %0) {
  %2 = alloca ptr, align 8
  br i1 %0, label %3, label %6

3:                                                ; preds = %1
  %4 = load ptr, ptr %2, align 1, !dereferenceable !0
  %5 = load i8, ptr %4, align 1
  br label %6

6:                                                ; preds = %3, %1
  %7 = phi i8 [ %5, %3 ], [ 0, %1 ]
  ret void
}

!0 = !{i64 1}
