define i3 @main(i32 %0) {
  %2 = trunc i32 %0 to i3
  %3 = call i3 @llvm.fshl.i3(i3 %2, i3 0, i3 %2)
  ret i3 %3
}

declare i3 @llvm.fshl.i3(i3, i3, i3)
