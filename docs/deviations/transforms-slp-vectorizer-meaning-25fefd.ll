; LLVM 19 to 22, transforms.wide.refines: A signed maximum of zero-extended values is computed in
; the narrowest type that holds them unsigned. In `i1`, a 1 is then less than a 0.
; opt -S -passes=slp-vectorizer case.ll
; input: []

define i32 @main() {
  %1 = zext i8 0 to i32
  %2 = zext i8 1 to i32
  %3 = zext i8 0 to i32
  %4 = zext i8 0 to i32
  %5 = icmp sgt i32 %1, %2
  %6 = select i1 %5, i32 %1, i32 %2
  %7 = icmp sgt i32 %6, %3
  %8 = select i1 %7, i32 %6, i32 %3
  %9 = icmp sgt i32 %8, %4
  %10 = select i1 %9, i32 %8, i32 %4
  ret i32 %10
}
