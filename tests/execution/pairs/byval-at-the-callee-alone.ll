; right verdict: YES (readonly speaks of the original, and the callee has a copy); input: [Buffer(bytes(8), 8)]; version: 22
define void @fill(ptr byval(i32) %copy) {
  store i32 1, ptr %copy
  ret void
}
define void @src(ptr %p) {
  call void @fill(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @fill(ptr readonly %p)
  ret void
}
