; LLVM 13, exec.programs.memory: The initialiser of a global vector with odd lanes is emitted with
; each lane padded to whole bytes, as `llc` shows. LLVM 14 also pads it with four gigabytes of
; zeros.

@f = global [4 x <4 x i2>] [<4 x i2> zeroinitializer, <4 x i2> zeroinitializer, <4 x i2> zeroinitializer, <4 x i2> <i2 0, i2 0, i2 0, i2 1>]

define void @main() {
  ret void
}
