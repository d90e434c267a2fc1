"""Faults to plant in a copy of LLVM's own SparseBitVector.h.

Each only inserts text, in which `FAULT` is true when the environment names that fault. So one
header holds them all, and one build of the driver serves every fault.
"""

from pathlib import Path
from typing import NamedTuple

from llconform.adapters.launch import launch
from llconform.cases.outcomes import FAILURES
from llconform.engine.runner import Runner
from llconform.settings import Settings
from llconform.suites.catalogue import by_family, requirements_of

SELECTOR = "PLANTED_BITVECTOR_FAULT"
HEADER = Path("llvm/ADT/SparseBitVector.h")

_PREAMBLE = f"""#include <cstdlib>
#include <cstring>
inline bool isPlanted(const char *Name) {{
  const char *Chosen = std::getenv("{SELECTOR}");
  return Chosen && !std::strcmp(Chosen, Name);
}}
#define PLANTED(Name) ([] {{ static const bool On = isPlanted(Name); return On; }}())
"""


class Insertion(NamedTuple):
    #: Texts to find in turn, each after the one before. `text` goes in front of the last.
    place: tuple[str, ...]
    text: str


_SKIP = "if (!FAULT) "
_HOME = "CurrElementIter = Elements.begin();"

# For each function, the faults in it: (name, the way to the place, the text to insert).
_BY_FUNCTION = {
    "bool operator==(const SparseBitVectorElement": [
        ("equality-ignores-index", "ElementIndex != RHS", "!FAULT && "),
        ("equality-ignores-high-index", "ElementIndex != RHS",
         "(!FAULT || short(ElementIndex ^ RHS.ElementIndex)) && "),
        ("equality-ignores-third-word", "Bits[i] != RHS", "!(FAULT && i == 2) && "),
        ("equality-ignores-top-bit", "Bits[i] != RHS",
         "(!FAULT || (Bits[i] ^ RHS.Bits[i]) << 1) && "),
    ],
    "bool empty() const": [
        ("empty-element-by-first-word", "Bits[i])", "!(FAULT && i) && "),
        ("empty-element-by-low-half", "Bits[i])", "(!FAULT || unsigned(Bits[i])) && "),
    ],
    "void set(unsigned Idx)": [
        ("set-shifts-an-int", "1L <<", "FAULT && Idx % 64 == 31 ? ~0UL << 31 : "),
    ],
    "void reset(unsigned Idx)": [
        ("reset-spares-full-word", "Bits[Idx", "if (!FAULT || ~Bits[Idx / 64]) "),
    ],
    "size_type count() const": [
        ("count-of-full-word", "return NumBits", "if (FAULT) for (auto W : Bits) NumBits -= !~W; "),
        ("count-of-element-in-a-byte", "return NumBits", "if (FAULT) NumBits &= 255; "),
        ("count-of-63-bits", "return NumBits",
         "if (FAULT) for (auto W : Bits) NumBits += __builtin_popcountl(W) == 63; "),
        ("count-of-alternating-word", "return NumBits",
         "if (FAULT) for (auto W : Bits) NumBits += W == ~0UL / 3 * 2; "),
        ("count-of-full-upper-half", "return NumBits",
         "if (FAULT) for (auto W : Bits) NumBits += W == ~0UL << 32; "),
        ("count-of-full-high-element", "return NumBits",
         "NumBits -= FAULT && NumBits == ElementSize && ElementIndex >> 24 && ElementSize > 64; "),
        ("count-of-full-large-element", "return NumBits",
         "if (FAULT) NumBits &= 4095; "),
    ],
    "int find_first() const": [
        ("first-skips-full-word", "Bits[i] != 0",
         "!(FAULT && !~Bits[i] && i + 1 < BITWORDS_PER_ELEMENT && Bits[i + 1]) && "),
    ],
    "int find_last() const": [
        ("last-prefers-first-word", "Bits[Idx] != 0", "!(FAULT && Idx && Bits[0]) && "),
        ("last-of-full-word", "Idx * BITWORD_SIZE", "-(FAULT && !~Bits[Idx]) + "),
    ],
    "int find_next(unsigned Curr)": [
        ("next-stops-at-last-bit", "Curr >= BITS", "(FAULT && Curr + 1 == BITS_PER_ELEMENT) || "
         "(FAULT && Curr == 64 && Bits[0] >> 63) || "),
        ("next-stops-at-empty-word", ("Check subsequent", "Bits[i] != 0"),
         "!(FAULT && i > WordPos + 1) && "),
    ],
    "bool unionWith(": [
        ("union-change-in-first-word-only", "!changed && old", "!(FAULT && i) && "),
        ("union-stops-at-full-word", "Bits[i] |=", "if (FAULT && !~Bits[i]) break; "),
        ("union-that-fills-a-word-is-silent", "!changed && old",
         "!(FAULT && old && !~Bits[i]) && "),
        ("union-change-in-top-bit-is-silent", "!changed && old",
         "!(FAULT && i && old && (old ^ Bits[i]) == 1UL << 63) && "),
    ],
    "bool intersects(const SparseBitVectorElement": [
        ("intersects-by-low-half", "RHS.Bits[i] &",
         "(!FAULT || unsigned(RHS.Bits[i] & Bits[i])) && "),
        ("intersects-in-two-words", "RHS.Bits[i] &", "!(FAULT && i > 1) && "),
    ],
    "bool intersectWith(": [
        ("intersection-zero-by-last-word", "if (Bits[i] != 0)", "if (FAULT) allzero = true; "),
        ("intersection-change-by-last-word", "BitWord old", "if (FAULT) changed = false; "),
        ("intersection-of-complements-stays", "Bits[i] &=",
         "if (!FAULT || !Bits[i] || !RHS.Bits[i] || ~(Bits[i] ^ RHS.Bits[i])) "),
    ],
    "bool intersectWithComplement(const SparseBitVectorElement": [
        ("difference-keeps-empty-element", "BecameZero = allzero", _SKIP),
        ("difference-skips-full-word", "Bits[i] &=", "if (!FAULT || ~RHS.Bits[i]) "),
        ("difference-of-full-last-words", "Bits[i] &=",
         "if (!FAULT || i < 2 || ~(Bits[i] & RHS.Bits[i])) "),
    ],
    "void intersectWithComplement(const SparseBitVectorElement": [
        ("difference-into-keeps-empty-element", "BecameZero = allzero", _SKIP),
    ],
    "ElementListIter FindLowerBoundImpl": [
        ("search-from-the-end", "--CurrElementIter", "if (FAULT) return End; else "),
        ("search-back-gives-up-at-32", "--ElementIter",
         "if (FAULT && std::distance(ElementIter, CurrElementIter) == 32) break; else "),
        ("search-on-gives-up-at-256", "++ElementIter",
         "if (FAULT && std::distance(CurrElementIter, ElementIter) == 256) break; else "),
        ("search-compares-16-bits", "CurrElementIter->index() == ElementIndex",
         "FAULT ? !short(CurrElementIter->index() ^ ElementIndex) : "),
        ("search-compares-signed", "CurrElementIter->index() > ElementIndex",
         "FAULT ? int(CurrElementIter->index() - ElementIndex) > 0 : "),
        ("search-leaves-cursor-behind", "CurrElementIter = ElementIter", _SKIP),
    ],
    "void AdvanceToFirstNonZero()": [
        ("iteration-starts-unshifted", "Bits >>= BitPos", "if (!FAULT || !WordNumber) "),
    ],
    "void AdvanceToNextNonZero()": [
        ("iteration-ends-at-word-boundary", "NextSetBitNumber == -1",
         "(FAULT && BitNumber % 64 == 0) || "),
        ("iteration-ends-at-wrap", "while (Bits", "if (FAULT && BitNumber == ~0U) Bits = 0, "
         "++BitNumber; "),
        ("iteration-stops-at-a-wide-gap", ("Set up for next", "BitNumber = Iter"),
         "if (FAULT && Iter->index() * ElementSize - BitNumber > INT_MAX) "
         "{ AtEnd = true; return; }"),
        ("iteration-masks-by-size", ("Set up for next", "Bits = Iter->word"),
         "if (FAULT) WordNumber = (BitNumber & (ElementSize - 1)) / 64; "),
    ],
    "operator++(int)": [
        ("postincrement-returns-new", "return tmp", "if (FAULT) return *this; "),
    ],
    "bool operator==(const SparseBitVectorIterator": [
        ("iterators-equal-by-element", "return AtEnd ==",
         "if (FAULT && !AtEnd && !RHS.AtEnd) return Iter == RHS.Iter; "),
        ("iterator-at-zero-is-the-end", "return AtEnd ==",
         "if (FAULT) return RHS.BitNumber == BitNumber; "),
    ],
    "SparseBitVector(const SparseBitVector &RHS)": [
        ("copy-shares-cursor", "Elements.begin()", "FAULT ? RHS.CurrElementIter : "),
    ],
    "SparseBitVector(SparseBitVector &&RHS)": [
        ("move-takes-end-cursor", "Elements.begin()", "FAULT ? RHS.CurrElementIter : "),
        ("move-copies", "std::move(RHS.Elements)", "FAULT ? RHS.Elements : "),
    ],
    "void clear()": [
        ("clear-spares-a-long-list", "Elements.clear()",
         "if (FAULT && Elements.size() > 100) Elements.pop_back(); else "),
    ],
    "operator=(const SparseBitVector& RHS)": [
        ("self-assignment-empties", "if (this ==", "if (FAULT) Elements.clear(); "),
        ("assignment-keeps-cursor", _HOME, _SKIP),
        ("assignment-keeps-cursor-unless-emptied", _HOME,
         "if (!FAULT || RHS.Elements.size() < 2) "),
        ("assignment-drops-last-of-300", (_HOME, "return *this"),
         "if (FAULT && Elements.size() > 300) Elements.pop_back(); "),
        ("assignment-ignores-empty", "this == &RHS", "(FAULT && RHS.empty()) || "),
    ],
    "operator=(SparseBitVector &&RHS)": [
        ("move-assignment-keeps-cursor", _HOME, _SKIP),
        ("move-assignment-swaps", "Elements = std",
         "if (FAULT) Elements.swap(RHS.Elements), RHS.CurrElementIter = RHS.Elements.end(); else "),
        ("move-of-empty-spares-a-long-list", "Elements = std",
         "if (!FAULT || !RHS.empty() || Elements.size() < 16) "),
    ],
    "// Test, Reset, and Set": [
        ("test-rejects-last-index", "Elements.empty()", "(FAULT && Idx == ~0U) || "),
        ("test-accepts-lower-element", "ElementIter->index() != ElementIndex",
         "(!FAULT || ElementIter->index() > ElementIndex) && "),
        ("reset-accepts-lower-element", ("void reset", "ElementIter->index() != ElementIndex"),
         "(!FAULT || ElementIter->index() > ElementIndex) && "),
        ("reset-leaves-cursor-on-erased", "++CurrElementIter", _SKIP),
        ("reset-leaves-cursor-on-erased-middle", "++CurrElementIter",
         "if (!FAULT || Elements.size() < 10 || &*ElementIter == &Elements.back()) "),
        ("reset-keeps-empty-element", "ElementIter->empty()", "!FAULT && "),
        ("reset-keeps-empty-middle-element", "ElementIter->empty()",
         "!(FAULT && ElementIter != Elements.begin() && &*ElementIter != &Elements.back()) && "),
        ("set-out-of-order", ("void set", "ElementIter != Elements.end() &&"), "!FAULT && "),
        ("set-keeps-cursor", ("void set", "CurrElementIter = ElementIter"), _SKIP),
        ("test-and-set-inverted-at-sign", ("bool test_and_set", "if (!old)"),
         "if (FAULT && Idx == 1U << 31) old = false; "),
        ("set-misses-a-gap-of-one", ("void set", "ElementIter->set("),
         "if (!FAULT || Elements.size() < 20 || ElementIter == Elements.begin() || &*ElementIter"
         " == &Elements.back() || !ElementIter->empty() || std::next(ElementIter)->index() - "
         "std::prev(ElementIter)->index() != 2) "),
        ("reset-spares-the-last-of-a-full-element", ("void reset", "ElementIter->reset("),
         "if (!FAULT || ElementSize < 192 || ElementIter->count() < ElementSize || (Idx + 1) % "
         "ElementSize) "),
    ],
    "bool operator!=(const SparseBitVector &RHS)": [
        ("inequality-by-count", "return !(", "if (FAULT) return count() != RHS.count(); "),
    ],
    "bool operator==(const SparseBitVector &RHS)": [
        ("equal-to-a-longer-list", "return Iter1 ==",
         "if (FAULT) return Iter1 == Elements.end(); "),
        ("equal-to-a-shorter-list", "return Iter1 ==",
         "if (FAULT) return Iter2 == RHS.Elements.end(); "),
        ("equality-stops-at-64", "*Iter1 != *Iter2",
         "!(FAULT && std::distance(Elements.begin(), Iter1) >= 64) && "),
        ("equality-skips-17th", "*Iter1 != *Iter2",
         "!(FAULT && Elements.size() > 16 && Iter1 == std::next(Elements.begin(), 16)) && "),
    ],
    "bool operator|=(const SparseBitVector &RHS)": [
        ("self-union-changes", "return false", "if (FAULT) return !empty(); else "),
        ("union-appends-silently", "changed = true", "if (!FAULT || Iter1 != Elements.end()) "),
        ("union-forgets-change", "changed |=", "if (FAULT) changed = false; "),
        ("union-skips-equal-summaries", "while (Iter2",
         "if (FAULT && count() > 2 && count() == RHS.count() && find_first() == RHS.find_first() "
         "&& find_last() == RHS.find_last()) return false; "),
        ("union-into-empty-keeps-cursor", "while (Iter2",
         "if (FAULT && empty()) return Elements = RHS.Elements, true; "),
        ("union-keeps-cursor", _HOME, _SKIP),
        ("union-drops-the-513th", "Elements.insert", "if (!FAULT || Elements.size() != 512) "),
        ("union-of-two-long-lists-stops", "while (Iter2",
         "if (FAULT && Elements.size() > 1024 && RHS.Elements.size() > 1024 && !intersects(RHS))"
         " return false; "),
        ("union-below-a-long-list-stops", "while (Iter2",
         "if (FAULT && Elements.size() > 16 && RHS.Elements.size() > 16 && "
         "RHS.Elements.back().index() < Elements.front().index()) return false; "),
        ("union-splices-a-shared-end", "while (Iter2",
         "if (FAULT && Elements.size() > 4 && RHS.Elements.size() > 4 && Elements.back().index()"
         " == RHS.Elements.front().index()) ++Iter2; "),
    ],
    "bool operator&=(const SparseBitVector &RHS)": [
        ("intersection-with-empty-does-nothing", "Elements.empty() &&",
         "(FAULT && RHS.empty()) || "),
        ("intersection-early-return-keeps-cursor", _HOME, _SKIP),
        ("intersection-keeps-cursor", ("Elements.erase(Iter1, ", _HOME), _SKIP),
        ("intersection-drops-silently", "changed = true", _SKIP),
        ("intersection-drops-tail-silently", ("Elements.erase(Iter1, ", "changed = true"), _SKIP),
        ("intersection-keeps-empty-element", "BecameZero) {", "!FAULT && "),
        ("intersection-skips-a-much-longer-list", "while (Iter2",
         "if (FAULT && !empty() && RHS.Elements.size() > 64 * Elements.size()) return false; "),
        ("intersection-forgets-change", "changed |=", "if (FAULT) changed = false; "),
        ("intersection-keeps-long-tail", "Iter1 != Elements.end()) {",
         "!(FAULT && std::distance(Iter1, Elements.end()) > 128) && "),
        ("intersection-of-touching-ranges-clears", "while (Iter2",
         "if (FAULT && Elements.size() > 8 && RHS.Elements.size() > 8 && "
         "Elements.front().index() >= RHS.Elements.back().index()) return clear(), true; "),
    ],
    "bool intersectWithComplement(const SparseBitVector &RHS)": [
        ("self-difference-uses-freed-memory", "this == &RHS", "!FAULT && "),
        ("self-difference-of-empty-changes", "!empty()", "FAULT || "),
        ("difference-early-return-keeps-cursor", _HOME, _SKIP),
        ("difference-keeps-cursor", ("BecameZero) {", _HOME), _SKIP),
        ("difference-skips-a-much-longer-list", "while (Iter2",
         "if (FAULT && RHS.Elements.size() > 64 * Elements.size()) return false; "),
        ("difference-forgets-change", "changed |=", "if (FAULT) changed = false; "),
    ],
    "//  Three argument version of intersectWithComplement.": [
        ("difference-into-left-operand", "this == &RHS1", "!FAULT && "),
        ("difference-into-right-operand", "this == &RHS2", "!FAULT && "),
        ("difference-into-keeps-cursor", _HOME, _SKIP),
        ("difference-into-keeps-old-bits", "Elements.clear()", "if (!FAULT || !RHS1.empty()) "),
        ("difference-into-loses-left-only", "Elements.push_back(*Iter1++)",
         "if (FAULT) ++Iter1; else "),
        ("difference-into-loses-tail", "std::copy(", "if (!FAULT || RHS2.empty()) "),
        ("difference-by-pointer-swapped", "intersectWithComplement(*RHS1",
         "if (FAULT) std::swap(RHS1, RHS2); "),
        ("difference-into-right-operand-when-long", "this == &RHS2",
         "!(FAULT && Elements.size() > 32) && "),
        ("difference-of-twins-keeps-old-bits", "Elements.clear()",
         "if (FAULT && &RHS1 == &RHS2 && Elements.size() > 4) return; else "),
    ],
    "// Return true if we share any bits": [
        ("intersects-itself-when-empty", "if (Elements.empty() &&",
         "if (FAULT && this == &RHS) return true; "),
        ("intersects-by-first-shared-element", "if (Iter1->intersects",
         "if (FAULT) return Iter1->intersects(*Iter2); "),
        ("intersects-by-signed-bounds", "while (Iter2",
         "if (FAULT && find_last() < RHS.find_first()) return false; "),
        ("intersects-stops-at-32", "Iter1 == Elements.end()",
         "(FAULT && std::distance(Elements.begin(), Iter1) == 32) || "),
        ("intersects-misses-touching-ends", "while (Iter2",
         "if (FAULT && Elements.size() > 8 && RHS.Elements.size() > 8 && Elements.back().index()"
         " <= RHS.Elements.front().index()) return false; "),
    ],
    "bool contains(": [
        ("contains-not-itself-when-long", "return (Result",
         "if (FAULT && this == &RHS && Elements.size() > 8) return false; "),
        ("contains-by-signed-bounds", "return (Result",
         "if (FAULT && !RHS.empty() && RHS.find_last() > find_last()) return false; "),
        ("contains-fails-at-20-elements", "return (Result",
         "if (FAULT && RHS.Elements.size() == 20) return false; "),
        ("contains-reversed", "return (Result", "if (FAULT) return Result == *this; "),
        ("contains-by-element-count", "return (Result",
         "if (FAULT) return Result.Elements.size() == RHS.Elements.size(); "),
        ("empty-does-not-contain-empty", "return (Result", "if (FAULT && empty()) return false; "),
    ],
    "// Return the first set bit in the bitmap": [
        ("first-from-cursor", "*(Elements.begin())",
         "FAULT && CurrElementIter != Elements.end() ? *CurrElementIter : "),
        ("first-loses-sign", "return (First",
         "if (FAULT) return (First.index() * ElementSize + First.find_first()) & INT_MAX; "),
        ("last-ors-the-offset", "return (Last",
         "if (FAULT) return Last.index() * ElementSize | Last.find_last(); "),
        ("count-in-16-bits", "return BitCount", "if (FAULT) BitCount &= 0xFFFF; "),
        ("count-of-1000-elements", "return BitCount",
         "BitCount -= FAULT && Elements.size() > 1000; "),
    ],
    "inline bool operator &=(SparseBitVector<ElementSize> *LHS": [
        ("intersection-by-pointer-unites", "return LHS", "if (FAULT) return *LHS |= RHS; "),
    ],
    "void dump(": [
        ("dump-of-empty-lacks-newline", 'out << "]', 'if (FAULT && LHS.empty()) out << "]"; else '),
        ("dump-is-signed", 'out << " "', 'if (FAULT) out << " " << int(*bi); else '),
    ],
}  # fmt: skip

HEADER_FAULTS = {
    name: Insertion((function, *([way] if isinstance(way, str) else way)), text)
    for function, faults in _BY_FUNCTION.items()
    for name, way, text in faults
}


def plant(llvm, folder, names):
    """Write a header with the named faults under `folder`, which then belongs in CXXFLAGS."""
    source = (Path(*llvm.query("--includedir")) / HEADER).read_text()
    insertions = []
    for name in names:
        position = -1
        for text in HEADER_FAULTS[name].place:
            position = source.index(text, position + 1)
        insertions.append(
            (position, HEADER_FAULTS[name].text.replace("FAULT", f'PLANTED("{name}")'))
        )
    for position, text in sorted(insertions, reverse=True):
        source = source[:position] + text + source[position:]
    (folder / HEADER).parent.mkdir(parents=True)
    (folder / HEADER).write_text(_PREAMBLE + source)
    return folder / HEADER


def is_caught(llvm, seed, only=None):
    """Whether a default run fails, with the header and the fault that the environment names.

    `only` confines the run to the requirements with those ids.
    """
    settings = Settings(implementation=llvm.spec, suites=("bitvector",), seed=seed, timeout=2)
    with launch(llvm.spec, settings.suites, settings.supervision) as implementation:
        chosen = [each for each in requirements_of(settings.suites) if not only or each.id in only]
        families = by_family(chosen).values()
        results = map(Runner(implementation, settings).family, families)
        return any(each.outcome in FAILURES for result in results for each in result.findings)
