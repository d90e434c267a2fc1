; LLVM 19 to 22, exec.programs.results: At -O0, `llvm.sadd.with.overflow` of a zero `<8 x i8>` and a
; negative one reports an overflow.

define i32 @main() {
  %1 = call { <8 x i8>, <8 x i1> } @llvm.sadd.with.overflow.v8i8(<8 x i8> zeroinitializer, <8 x i8> splat (i8 -70))
  %2 = extractvalue { <8 x i8>, <8 x i1> } %1, 1
  %3 = extractelement <8 x i1> %2, i32 0
  %4 = zext i1 %3 to i32
  %5 = extractelement <8 x i1> %2, i32 1
  %6 = zext i1 %5 to i32
  %7 = add i32 %4, %6
  ret i32 %7
}

declare { <8 x i8>, <8 x i1> } @llvm.sadd.with.overflow.v8i8(<8 x i8>, <8 x i8>)
