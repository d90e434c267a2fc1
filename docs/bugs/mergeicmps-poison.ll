; RUN: opt -passes=mergeicmps -S %s
;
; The second bytes differ, so the first ones are never compared. The pass compares both at once, and
; one is poison. After a further `opt -O2`, @main returns poison, and without the pass false.

target datalayout = "e-n8:16:32:64"
target triple = "x86_64-unknown-linux-gnu"

define i1 @equal(ptr align 2 dereferenceable(2) %a, ptr align 2 dereferenceable(2) %b) {
entry:
  %a.second = getelementptr i8, ptr %a, i64 1
  %b.second = getelementptr i8, ptr %b, i64 1
  %a1 = load i8, ptr %a.second
  %b1 = load i8, ptr %b.second
  %same1 = icmp eq i8 %a1, %b1
  br i1 %same1, label %first, label %end
first:
  %a0 = load i8, ptr %a
  %b0 = load i8, ptr %b
  %same0 = icmp eq i8 %a0, %b0
  br label %end
end:
  %same = phi i1 [ false, %entry ], [ %same0, %first ]
  ret i1 %same
}

define i1 @is_zero(i8 %first, i8 %second) {
  %a = alloca i16
  %a.second = getelementptr i8, ptr %a, i64 1
  store i8 %first, ptr %a
  store i8 %second, ptr %a.second
  %b = alloca i16
  store i16 0, ptr %b
  %same = call i1 @equal(ptr %a, ptr %b)
  ret i1 %same
}

define i1 @main() {
  %same = call i1 @is_zero(i8 poison, i8 1)
  ret i1 %same
}
