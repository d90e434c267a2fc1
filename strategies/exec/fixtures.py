"""Fixed programs around the mistakes that interpreters are known for, which chance is slow to hit.

They are written with typed pointers, which every version reads.
"""

from typing import Final

#: By the name of their family: the text, and the values to try for its one parameter.
FIXTURES: Final = {
    "control.branches": (
        """define i32 @main(i32 %n) {
          br label %loop
        loop:
          %a = phi i32 [1, %0], [%b, %loop]
          %b = phi i32 [2, %0], [%c, %loop]
          %c = phi i32 [3, %0], [%a, %loop]
          %i = phi i32 [0, %0], [%next, %loop]
          %next = add i32 %i, 1
          %more = icmp ult i32 %i, %n
          br i1 %more, label %loop, label %done
        done:
          %high = shl i32 %a, 4
          %r = or i32 %high, %c
          ret i32 %r
        }""",
        (0, 1, 2, 3),
    ),
    "control.switch": (
        """define i32 @main(i64 %x) {
          switch i64 %x, label %done [i64 -1, label %a  i64 4294967296, label %b  i64 1, label %a]
        a:
          br label %done
        b:
          br label %done
        done:
          %r = phi i32 [0, %0], [1, %a], [2, %b]
          ret i32 %r
        }""",
        (0, 1, 2**32 - 1, 2**32, 2**32 + 1, 2**64 - 1),
    ),
    "calls.frames": (
        """define internal i32 @bump(i32* byval(i32) align 4 %p) {
          %old = load i32, i32* %p
          store i32 100, i32* %p
          ret i32 %old
        }
        define i32 @main(i32 %x) {
          %p = alloca i32
          store i32 %x, i32* %p
          %seen = call i32 @bump(i32* byval(i32) align 4 %p)
          %kept = load i32, i32* %p
          %r = add i32 %seen, %kept
          ret i32 %r
        }""",
        (7,),
    ),
    "aggregates": (
        """define i32 @main(i32 %x) {
          %s = insertvalue {i8, [2 x i32]} {i8 1, [2 x i32] [i32 2, i32 3]}, i32 %x, 1, 0
          %t = insertvalue {i8, [2 x i32]} %s, i32 50, 1, 0
          %a = extractvalue {i8, [2 x i32]} %s, 1, 0
          %b = extractvalue {i8, [2 x i32]} %t, 1, 1
          %r = mul i32 %a, %b
          ret i32 %r
        }""",
        (7,),
    ),
    "memory.globals": (
        """@plain = global {i8, i32, i8} {i8 1, i32 2, i8 3}
        @packed = global [2 x <{i8, i32}>] zeroinitializer
        define i32 @main(i32 %x) {
          %p = getelementptr [2 x <{i8, i32}>], [2 x <{i8, i32}>]* @packed, i32 0, i32 1, i32 1
          store i32 %x, i32* %p, align 1
          %q = getelementptr {i8, i32, i8}, {i8, i32, i8}* @plain, i32 0, i32 1
          %r = load i32, i32* %q
          store i32 %x, i32* %q
          ret i32 %r
        }""",
        (0x01020304, 5),
    ),
    "memory.pointers": (
        """define i8 @main(i8 %i) {
          %word = alloca i32
          store i32 67305985, i32* %word
          %end = getelementptr i32, i32* %word, i32 1
          %bytes = bitcast i32* %end to i8*
          %p = getelementptr i8, i8* %bytes, i8 %i
          %r = load i8, i8* %p
          ret i8 %r
        }""",
        (0xFF, 0xFE, 0xFC),
    ),
    "memory.transfers": (
        """@g = global [6 x i8] c"abcdef"
        declare void @llvm.memmove.p0i8.p0i8.i32(i8*, i8*, i32, i1)
        define i8 @main(i32 %i) {
          %to = getelementptr [6 x i8], [6 x i8]* @g, i32 0, i32 %i
          %from = getelementptr [6 x i8], [6 x i8]* @g, i32 0, i32 1
          call void @llvm.memmove.p0i8.p0i8.i32(i8* %to, i8* %from, i32 4, i1 false)
          %p = getelementptr [6 x i8], [6 x i8]* @g, i32 0, i32 3
          %r = load i8, i8* %p
          ret i8 %r
        }""",
        (0, 1, 2),
    ),
}
