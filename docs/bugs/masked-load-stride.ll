; RUN: opt -mtriple=x86_64-- -passes=scalarize-masked-mem-intrin -S %s
;
; The lanes of a vector have no padding, so lane 1 starts at byte 3. The pass reads it at byte 4, as
; in an array of i24. After a further `opt -O2`, @main returns 4, and without the pass 3.

@bytes = constant [8 x i8] c"\00\01\02\03\04\05\06\07"

define i8 @lane(<2 x i1> %mask) {
  %lanes = call <2 x i24> @llvm.masked.load.v2i24.p0(ptr align 1 @bytes, <2 x i1> %mask, <2 x i24> zeroinitializer)
  %second = extractelement <2 x i24> %lanes, i32 1
  %low = trunc i24 %second to i8
  ret i8 %low
}

define i8 @main() {
  %low = call i8 @lane(<2 x i1> <i1 true, i1 true>)
  ret i8 %low
}
