; LLVM 13 to 22, codegen.ppc64le.runs: A constant vector that is bitcast to lanes whose width
; neither divides its own nor is a multiple of it is folded with wrong lanes.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr8 -filetype=obj case.ll
; input: []
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define i1 @main() {
  %1 = bitcast <3 x i32> <i32 0, i32 0, i32 -1> to <4 x i24>
  %2 = icmp slt <4 x i24> %1, zeroinitializer
  %3 = extractelement <4 x i1> %2, i32 3
  ret i1 %3
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(i8* %0) #0 {
  %2 = call i1 @main()
  %3 = zext i1 %2 to i8
  %4 = getelementptr i8, i8* %0, i32 0
  store i8 %3, i8* %4, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
