; LLVM 17 to 22, transforms.wide.refines: The offset of an "align" bundle is ignored, so a store
; gains an alignment that its address lacks.
; opt -S -passes=attributor case.ll
; input: [{"bytes": "000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000", "align": 8}]

declare void @llvm.assume(i1)

define void @main(ptr %0) {
  %2 = getelementptr i8, ptr %0, i32 1
  call void @llvm.assume(i1 true) [ "align"(ptr %2, i32 2, i32 1) ]
  store i8 0, ptr %2, align 1
  ret void
}
