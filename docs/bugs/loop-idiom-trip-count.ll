; RUN: opt -mtriple=x86_64-- -mcpu=core-avx2 -passes=loop-idiom -S %s
;
; The pass counts the active bits of %x in its own type, and compares the count as signed. Two bits
; make -2, so the loop stops after one turn. The second turn should have called @exit, before any
; shift is too large. Under `lli`, the status is 7 before the pass and 0 after it.

define void @shift_until_zero(i2 %x) {
entry:
  br label %loop
loop:
  %n = phi i2 [ 0, %entry ], [ %next, %loop ]
  %rest = lshr i2 %x, %n
  %done = icmp eq i2 %rest, 0
  %next = add i2 %n, 1
  call void @step(i2 %n)
  br i1 %done, label %end, label %loop
end:
  ret void
}

define void @step(i2 %n) {
  %second = icmp eq i2 %n, 1
  br i1 %second, label %stop, label %go
stop:
  call void @exit(i32 7)
  unreachable
go:
  ret void
}

define i32 @main() {
  call void @shift_until_zero(i2 -2)
  ret i32 0
}

declare void @exit(i32) noreturn
