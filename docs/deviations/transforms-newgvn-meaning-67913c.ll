; LLVM 13 to 22, transforms.mutants.refines: An operation is replaced by a phi of the same operation
; with a flag such as `nuw` or `nnan`, which keeps that flag. The result is then poison where it was
; not.
; opt -S -passes=newgvn case.ll
; input: ["0xff"]

define i8 @main(i8 %x) {
entry:
  br i1 true, label %then, label %join

then:                                             ; preds = %entry
  %exact = mul nuw i8 %x, %x
  br label %join

join:                                             ; preds = %then, %entry
  %either = phi i8 [ %exact, %then ], [ 0, %entry ]
  %wrapped = mul i8 %x, %x
  %wide = zext i8 %wrapped to i32
  call void @take(i32 %wide)
  ret i8 %either
}

declare void @take(i32)
