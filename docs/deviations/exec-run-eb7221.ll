; LLVM 13 to 22, exec.vector.lanes: A lane of a `<6 x i12>` that a call has returned in memory is
; read as if each lane took one byte.

define <6 x i12> @main() {
  ret <6 x i12> <i12 0, i12 0, i12 0, i12 0, i12 0, i12 1>
}
