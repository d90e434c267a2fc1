; right verdict: INCONCLUSIVE (the wordings of nsz disagree); input: [0x8000, 0]; version: 22
define half @src(half %x, half %y) {
  %r = call nsz half @llvm.fabs(half %x)
  ret half %r
}
define half @tgt(half %x, half %y) {
  %r = fmul half %x, 1.0
  ret half %r
}
