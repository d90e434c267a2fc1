; LLVM 15 to 22, transforms.wide.refines: A load of an aggregate of which one field is used becomes
; a load of that field, with the alignment of its type. The whole was loaded with less.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: [{"bytes": "00000000000000000000000000000000", "align": 1}]

define i32 @main(ptr %0) {
  %2 = load { i32, i8 }, ptr %0, align 1
  %3 = extractvalue { i32, i8 } %2, 0
  ret i32 %3
}
