; LLVM 13 to 21, fold.expression.refines: The parser cancels a ptrtoint of an inttoptr as if every
; pointer had 64 bits, so the bits that a narrower one lacks are kept.
target datalayout = "p:16:16"
define i32 @f0() {
  %r = trunc i64 ptrtoint (i8* inttoptr (i64 65536 to i8*) to i64) to i32
  ret i32 %r
}
