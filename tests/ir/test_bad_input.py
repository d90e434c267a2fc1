import cProfile

import pytest
from ir.comparison import ours
from typer import Exit

from llconform.commands import check as command
from llconform.reference.ir.checking import Acceptance, check_text
from llconform.reference.ir.reader import limits, parser, read_module
from llconform.reference.ir.verifier import verify

CLEAN = b'@s = global [2 x i8] c"a\\00"\n\ndefine i8 @f(i8 %x) {\nentry:\n  ret i8 %x\n}\n'
DEEPEST = limits.MAX_NESTING


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b" ; comment\r"),
        CLEAN.replace(b"\n", b' ;\xff\xfe\x00"\x0c\xe2\x80\xa8 ret\n'),
        CLEAN.replace(b"  ", b"\t\x00"),
        CLEAN.rstrip(),
        CLEAN + b"; no newline",
    ],
)
def test_a_file_saved_another_way_is_the_same_module(saved):
    assert ours(saved, 22) == ours(CLEAN, 22) is not None


def test_bytes_that_are_not_utf_8_survive_in_names_and_strings():
    assert ours(b'@"\xff" = global [2 x i8] c"\xc3\r"', 22) == (
        b'\n@"\\FF" = global [2 x i8] c"\\C3\\0D"\n'
    )


@pytest.mark.parametrize(
    ("source", "verdict", "cause"),
    [
        (b"BC\xc0\xde\x35\x14", "unsupported", "bitcode"),
        (b"\xde\xc0\x17\x0b\x00\x00", "unsupported", "bitcode"),
        (b"\xef\xbb\xbf" + CLEAN, "invalid", "byte order mark"),
        (CLEAN.decode().encode("utf-16"), "invalid", "UTF-16"),
        ("define void @f(i8* %p) {\n  %x = load i8* %p\n  ret void\n}", "invalid", "LLVM 3.7"),
        ("define void @f(i8* %p) { getelementptr i8* %p, i8 1 ret void }", "invalid", "LLVM 3.7"),
        ("@g = global i8* getelementptr inbounds ([1 x i8]* @s, i32 0)", "invalid", "LLVM 3.7"),
        ("@g = global i8* getelementptr ({ i8, i8 }* @s, i32 0)", "invalid", "LLVM 3.7"),
        ("!0 = metadata !{i32 1}", "invalid", "LLVM 3.6"),
        ("@a = alias i8* @g", "invalid", "LLVM 3.8"),
        ("declare void @f(i8* byval %p)", "invalid", "LLVM 12"),
        ('@g = global [1 x i8] c"a', "invalid", "closing quote"),
        ("define void @f() {\n  ret void\n", "invalid", "ends too soon"),
        ("// comment", "invalid", "starts with ';'"),
        ("@g = global i8\u00a00", "invalid", "U+00A0"),
        ("define void @f() { retrun void }", "invalid", "expected an instruction"),
        ("define void @f(i8* %p) { load i8, i8* %p, algin 1 ret void }", "invalid", "'algin'"),
    ],
)
def test_the_message_names_the_cause(source, verdict, cause):
    checked = check_text(source)
    assert checked.verdict == verdict
    assert cause in checked.message


def test_a_summary_is_not_dropped_silently():
    checked = check_text('^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))')
    assert checked.verdict is Acceptance.VALID
    assert "summary" in checked.message


def nested_type(depth):
    return f"@g = global {'[1 x ' * depth}i8{']' * depth} zeroinitializer"


def nested_expression(depth):
    return f"@g = global {'i8* getelementptr (i8, ' * depth}i8* null{', i8 1)' * depth}"


def nested_node(depth):
    return f"!n = !{{!0}} !0 = {'!{' * depth}{'}' * depth}"


def nested_names(depth):
    names = "".join(f"%t{n + 1} = type {{ %t{n} }} " for n in range(1, depth))
    return f"%t1 = type {{ i8 }} {names} @g = global %t{depth} zeroinitializer"


def nested_pointers(depth):
    return f"@g = global i8{'*' * depth} null"


NESTINGS = [nested_type, nested_expression, nested_node, nested_names, nested_pointers]


@pytest.mark.parametrize("nested", NESTINGS)
def test_nesting_is_read_up_to_the_limit_and_no_further(nested):
    with parser.room_for_large_modules():
        assert ours(nested(DEEPEST), 14) is not None
    beyond = check_text(nested(DEEPEST + 1), 14)
    assert beyond.verdict is Acceptance.UNSUPPORTED
    assert f"{DEEPEST:,}" in beyond.message


def doubling_names(depth):
    names = "".join(f"%t{n + 1} = type [1 x {{ %t{n}, %t{n} }}] " for n in range(depth))
    return f"%t0 = type i8 {names} @g = external global %t{depth}"


@pytest.mark.parametrize(
    "text",
    [
        f"@g = global i8 {'9' * (limits.MAX_INTEGER_DIGITS + 1)}",
        "@g = global <4000000000 x i8> splat (i8 1)",
        "define void @f(<1 x i8> %v) { shufflevector <1 x i8> %v, <1 x i8> %v,"
        " <4000000000 x i32> zeroinitializer ret void }",
        doubling_names(100),
    ],
    ids=["digits", "splat", "mask", "type"],
)
def test_a_short_text_for_something_huge_is_refused(text):
    checked = check_text(text)
    assert checked.verdict is Acceptance.UNSUPPORTED
    assert "limit" in checked.message


def test_a_file_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(parser, "MAX_SOURCE_BYTES", len(CLEAN))
    assert check_text(CLEAN).verdict is Acceptance.VALID
    assert check_text(CLEAN + b" ").verdict is Acceptance.UNSUPPORTED


@pytest.mark.parametrize("prefix", ["", "-", "u0x"])
def test_only_digits_count_towards_their_limit(prefix):
    text = f"@g = global i8 {prefix}{'1'.zfill(limits.MAX_INTEGER_DIGITS)}"
    assert check_text(text).verdict is Acceptance.VALID
    assert check_text(text + "0").verdict is Acceptance.UNSUPPORTED


def test_running_out_of_memory_is_no_verdict(monkeypatch, tmp_path, capsys):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(command, "print_module", exhausted)
    monkeypatch.setattr(command.gc, "freeze", lambda: None)  # This process has to go on.
    (tmp_path / "a.ll").write_bytes(CLEAN)
    with pytest.raises(Exit) as leaving:
        command.check([str(tmp_path)], as_json=True)
    assert leaving.value.exit_code == 3
    assert "a.ll: unsupported: there is not enough memory" in capsys.readouterr().out


def test_an_integer_of_thousands_of_digits_survives():
    digits = "7" * 6000
    assert digits in ours(f"@g = global i20000 {digits}", 22).decode()


def test_long_chains_need_no_recursion():
    count = 20_000  # Well past the recursion limit that the reader sets.
    blocks = "".join(f"b{n}: br label %b{n + 1}\n" for n in range(count))
    nodes = "".join(f"!{n} = !{{!{n + 1}}}\n" for n in range(count))
    text = (
        f"define void @f() {{ {blocks} b{count}: ret void }} !n = !{{!0}} {nodes} !{count} = !{{}}"
    )
    printed = ours(text, 22)
    assert (printed.count(b"br label"), printed.count(b"= !{!")) == (count, count + 1)


def long_tbaa_chain(count):
    """Each type is accessed as itself, and as a part of the last."""
    types = [f'!{n + 1} = !{{!"t", !{n}, i64 0}}' for n in range(count)]
    tags = [(base, n) for n in range(1, count + 1) for base in (n, count)]
    return types, [f"!{base}, !{access}, i64 0" for base, access in tags]


def structs_around_a_wide_one(count):
    fields = "".join(f", !1, i64 {n}" for n in range(count))
    types = ['!1 = !{!"char", !0}', f'!2 = !{{!"wide"{fields}}}']
    types += [f'!{n + 3} = !{{!"s{n}", !2, i64 0}}' for n in range(count)]
    return types, [f"!{n + 3}, !1, i64 {n}" for n in range(count)]


@pytest.mark.parametrize("shape", [long_tbaa_chain, structs_around_a_wide_one])
def test_the_work_on_tbaa_types_grows_with_their_number(shape):
    def calls_to_verify(count):
        types, tags = shape(count)
        stores = "".join(f"store i8 0, ptr null, !tbaa !{{{tag}}}\n" for tag in tags)
        module = read_module(
            f"define void @f() {{ {stores} ret void }} !0 = !{{}} {' '.join(types)}"
        )
        with cProfile.Profile() as profile:
            assert not verify(module)
        return sum(each.callcount for each in profile.getstats())

    assert calls_to_verify(400) < 5 * calls_to_verify(100)


@pytest.mark.parametrize("module", [r'define i8 @"\FF"() { ret void }', r'@g = global ptr @"\FF"'])
def test_a_message_about_a_name_that_is_not_utf_8_can_be_encoded(module):
    assert "ff" in check_text(module).message.encode().decode().lower()
