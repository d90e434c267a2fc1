; RUN: opt -passes=attributor-cgscc -S %s
;
; The pass marks the load `!invariant.load`, which says that the memory never changes, when it only
; stays the same during one call. After a further `-passes='inline,early-cse'`, the status under
; `lli` is 2. Without the attributor it is 3.

define internal void @copy(ptr noalias %to, ptr noalias %from) {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

define i32 @main() {
  %cell = alloca i32, i32 2 ; A single one would be passed by value.
  %first = alloca i32
  %second = alloca i32
  call void @llvm.memset.p0.i64(ptr %cell, i8 1, i64 4, i1 false)
  call void @copy(ptr %first, ptr %cell)
  call void @llvm.memset.p0.i64(ptr %cell, i8 2, i64 4, i1 false)
  call void @copy(ptr %second, ptr %cell)
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}
