; LLVM 13 to 14, exec.programs.memory: The initialiser of a global vector with odd lanes is emitted
; with each lane padded to whole bytes, as `llc` shows.

@f = global [4 x <4 x i65>] [<4 x i65> zeroinitializer, <4 x i65> zeroinitializer, <4 x i65> zeroinitializer, <4 x i65> <i65 0, i65 0, i65 0, i65 1>]

define void @main() {
  ret void
}
