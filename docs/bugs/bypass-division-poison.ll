; RUN: opt -mtriple=nvptx64-- -passes='require<profile-summary>,function(codegenprepare)' -S %s
;
; Dividing poison by a number that is not zero gives poison. The pass chooses between a 32-bit and
; a 64-bit division by a branch on `%a | %b`, which it does not freeze: undefined behaviour.

define internal i64 @quotient(i64 %a, i64 %b) {
  %q = udiv i64 %a, %b
  ret i64 %q
}

; After the pass, `-passes=inline` shows `br i1 poison` here, and `-passes=attributor` leaves only
; `unreachable`. Without the pass, both leave `ret i32 7`.
define i32 @main() {
  %unused = call i64 @quotient(i64 poison, i64 1)
  ret i32 7
}
