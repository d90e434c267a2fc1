define fp128 @main(i256 %0) {
  %2 = uitofp i256 %0 to fp128
  ret fp128 %2
}
