; RUN: opt -passes=attributor -S %s
;
; Nothing here is `mustprogress` or `willreturn`, so @main has to loop for ever, as it does under
; `lli`. The pass deletes the call because it touches no memory, and leaves only `unreachable`.

define void @spin() {
  br label %loop
loop:
  br label %loop
}

define i32 @main() {
  call void @spin()
  ret i32 0
}
