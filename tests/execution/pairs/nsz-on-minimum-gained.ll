; right verdict: NO (zeros of both signs); input: [0, 0x8000]; version: 22
define half @src(half %x, half %y) {
  %r = call half @llvm.minimum(half %x, half %y)
  ret half %r
}
define half @tgt(half %x, half %y) {
  %r = call nsz half @llvm.minimum(half %x, half %y)
  ret half %r
}
