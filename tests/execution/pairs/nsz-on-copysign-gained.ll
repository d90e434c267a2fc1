; right verdict: NO (the zero that gives the sign may be flipped); input: [0, 0]; version: 22
define half @src(half %x, half %y) {
  %r = call half @llvm.copysign(half %x, half %y)
  ret half %r
}
define half @tgt(half %x, half %y) {
  %r = call nsz half @llvm.copysign(half %x, half %y)
  ret half %r
}
