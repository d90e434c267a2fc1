"""Small random edits to a text, most of which leave it nearly valid."""

import re

_TOKEN = re.compile(r';[^\n]*|[%@!c$]?"[^"]*"|[%@!#$^]?[-+\w$.]+:?|\S')
_EXTREMES = ("0", "-1", "1", "3", "64", "4294967296", "18446744073709551616", "0x7FF0000000000001")
_TYPES = (
    *("void", "label", "token", "metadata", "i1", "i64", "float", "ptr", "x86_amx", "{}", "i8*"),
    *("<2 x i32>", "<vscale x 1 x i8>", "[0 x i8]", "void ()", 'target("a")', "ptr addrspace(1)"),
)
_VALUES = ("null", "undef", "poison", "zeroinitializer", "none", "true", "!{}", "{}", "[]")


def tokens_of(text):
    return [token for token in _TOKEN.findall(text) if not token.startswith(";")]


def mutant(tokens, vocabulary, random):
    tokens = list(tokens)
    for _ in range(random.choice((1, 1, 1, 2))):
        place, other = random.randrange(len(tokens)), random.randrange(len(tokens))
        token = tokens[place]
        match random.randrange(8):
            case 0:
                tokens[place] = ""
            case 1:
                tokens.insert(place, random.choice(vocabulary))
            case 2:
                tokens[place], tokens[other] = tokens[other], token
            case 3:
                tokens[place:place] = tokens[other : other + random.randrange(1, 12)]
            case 4:
                tokens[place] = random.choice(vocabulary)
            case _:
                tokens[place] = random.choice(_like(token, tokens, vocabulary))
    return " ".join(tokens)


def damaged(data, random):
    """The bytes, with a few of them dropped, repeated or replaced."""
    start, other = random.randrange(len(data) + 1), random.randrange(len(data) + 1)
    number = random.choice(_EXTREMES).encode()
    new = random.choice((b"", random.randbytes(1), number, data[other : other + 8]))
    return data[:start] + new + data[start + random.choice((0, 1, 1, 2, 8)) :]


def _like(token, tokens, vocabulary):
    if re.fullmatch(r"i\d+|ptr|void|float|double|label", token):
        return _TYPES
    if re.fullmatch(r"-?\d+", token):
        return _EXTREMES + _VALUES
    if token[:1] in ("%", "@", "!"):
        return [each for each in tokens if each[:1] == token[0]] * 3 + list(_VALUES)
    return vocabulary
